#pragma once

// The metrics that describe the last plan.

#include <functional>
#include <vector>

#include "controller/reporting/options.hpp"
#include "io/metrics/metrics.hpp"

namespace stepdown {

class PlanGauges {
 public:
  struct Subject {
    const Snapshot& snapshot;
    const Plan& plan;
    const Memory& memory;
  };

  PlanGauges(Metrics& metrics, const ReportingOptions& options);

  void show(const Subject& subject) const;
  // A standby shows nothing, so that a sum over the replicas is right.
  void clear() const;

 private:
  using Fill = std::function<void(const Subject&, GaugeValues&)>;

  void add(const std::string& name, const std::string& help, Metrics::Names labels, Fill fill);
  void add(const std::string& name, const std::string& help, const std::function<double(const Subject&)>& value);
  void add_own_gauges();
  void add_retiring_gauges();
  void add_cluster_gauges(std::int32_t max_nodes_total);
  void add_limit_gauges();
  void add_group_gauges();

  Metrics& metrics_;
  std::vector<std::pair<GaugeSet, Fill>> gauges_;
};

}  // namespace stepdown
