#pragma once

#include "core/loop/pass.hpp"
#include "io/metrics/metrics.hpp"

namespace stepdown {

// The metrics of held runs and closed nodes.
class RunMetrics {
 public:
  explicit RunMetrics(Metrics& metrics);

  void planned(const Plan& plan);
  void count(const RunNotice& notice) const;
  void standing_by();

 private:
  GaugeSet held_;
  GaugeSet longest_hold_;
  GaugeSet closed_nodes_;
  Counters bookings_;
  Counters mishaps_;
};

}  // namespace stepdown
