#include "core/sizing/savings.hpp"

namespace stepdown::sizing {

void Savings::add(Submission pod, const Limits& limits, Policy policy, const Context& context) {
  pod.mode.clear();
  const auto size_in = [&](Mode mode) {
    policy.mode = mode;
    return size(pod, nullptr, limits, policy, context);
  };
  const Sizing shared = size_in(Mode::Share);
  if (shared.outcome == Outcome::NoSteps) return;
  ++pods;
  if (shared.outcome == Outcome::AlreadySized) ++already_sized;
  requested += Resources::from(pod_total(pod.spec, &Requirements::requests));
  share += Resources::from(shared.given_back);
  peak += Resources::from(size_in(Mode::Peak).given_back);
}

Savings& Savings::operator+=(const Savings& other) {
  pods += other.pods;
  already_sized += other.already_sized;
  requested += other.requested;
  share += other.share;
  peak += other.peak;
  return *this;
}

}  // namespace stepdown::sizing
