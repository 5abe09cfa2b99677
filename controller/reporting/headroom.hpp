#pragma once

#include <map>

#include "core/headroom/headroom.hpp"
#include "io/metrics/metrics.hpp"

namespace stepdown {

// Shows how much headroom is wanted and how much is there, and logs what is in its way.
class HeadroomReporter {
 public:
  explicit HeadroomReporter(Metrics& metrics);

  void planned(std::span<const Headroom> headrooms);
  void standing_by() { planned({}); }

 private:
  GaugeSet builds_;
  std::map<Symbol, std::string> faults_;  // as last logged
};

}  // namespace stepdown
