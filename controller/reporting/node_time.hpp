#pragma once

#include <optional>

#include "core/loop/pass.hpp"
#include "io/metrics/metrics.hpp"

namespace stepdown {

// Adds up for how long each group's nodes have run, and what that has cost.
class NodeTimeMetrics {
 public:
  NodeTimeMetrics(Metrics& metrics, std::optional<PriceTable> prices);

  void planned(const Plan& plan);
  void standing_by() { counted_to_.reset(); }

 private:
  std::optional<PriceTable> prices_;
  Counters seconds_;
  Counters cost_;
  std::optional<Time> counted_to_;
};

}  // namespace stepdown
