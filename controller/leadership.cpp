#include "controller/leadership.hpp"

namespace stepdown {

Leadership::Leadership(const kube::Config& config, const ControllerOptions& options) : client_(config) {
  kube::LeaseOptions ours = options.lease;
  ours.ns = options.policy.home_namespace.str();
  ours.name = options.lease_name();
  ours.identity = kube::unique_identity();
  if (options.leader_elect) election_.emplace(client_, ours);

  kube::LeaseOptions theirs = ours;
  theirs.ns = "kube-system";
  theirs.name = kAutoscalerLease;
  const bool contested = options.leader_elect && ours.ns == theirs.ns && ours.name == theirs.name;
  if (options.role() == ControllerRole::Scale && !contested && !options.ignore_autoscaler_lease) {
    autoscaler_.emplace(client_, theirs);
  }
}

std::optional<Leadership::Term> Leadership::term() const {
  if ((autoscaler_ && autoscaler_->rival()) || (election_ && !election_->still_leading())) return std::nullopt;
  return Term{election_ ? election_->term() : 0};
}

std::string Leadership::why_standby() const {
  if (const auto rival = autoscaler_ ? autoscaler_->rival() : std::nullopt) return *rival;
  const std::string holder = election_ ? election_->holder() : "";
  return holder.empty() ? "the Lease is not ours yet" : fmt::format("the Lease was last seen held by {}", holder);
}

}  // namespace stepdown
