#pragma once

#include <string>

#include "core/loop/loop.hpp"
#include "io/kube/client.hpp"
#include "io/kube/events.hpp"

namespace stepdown {

struct ReportingOptions {
  ControllerRole role = ControllerRole::Observe;
  bool dry_run = false;
  std::string component;   // the source of events
  kube::ObjectRef status;  // the ConfigMap
  bool write_status = true;
  bool per_group_metrics = false;
  bool duplicate_events = false;
  std::int32_t max_nodes_total = 0;
  kube::RateLimit rate_limit;
  Duration scan_interval{};
  std::optional<PriceTable> prices;
  std::vector<std::string> decision_flags;
};

}  // namespace stepdown
