#pragma once

// Every event that the controller publishes. Reasons that Cluster Autoscaler has keep its names.

#include <set>
#include <unordered_map>
#include <vector>

#include "controller/reporting/disruption.hpp"
#include "core/loop/loop.hpp"
#include "io/kube/events.hpp"

namespace stepdown {

using Events = std::vector<kube::Event>;

class Announcer {
 public:
  // Events that concern no node or pod are about the status ConfigMap.
  explicit Announcer(kube::ObjectRef status) : status_(std::move(status)) {}

  // Why nodes stay, go or retire, each time that changes.
  [[nodiscard]] Events verdicts(const Plan& plan, ControllerRole role);
  // What a controller that scales has just set about.
  [[nodiscard]] Events actions(const Plan& plan) const;
  // Each instance with no Node that is left alone, once for each reason.
  [[nodiscard]] Events kept_instances(const Plan& plan);
  [[nodiscard]] Events answered(const Answer& answer) const;
  [[nodiscard]] Events failed(const GroupFailure& failure) const;
  [[nodiscard]] static Events disrupted(const DisruptedBuild& build);

 private:
  kube::ObjectRef status_;
  std::unordered_map<Symbol, std::string> announced_;  // by node
  std::set<std::string> kept_announced_;
};

}  // namespace stepdown
