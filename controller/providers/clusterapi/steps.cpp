#include "controller/providers/clusterapi/steps.hpp"

#include <algorithm>

namespace stepdown::capi {

Step next_step(const Fleet& fleet, const Resize& resize) {
  const Scalable& group = *fleet.scalable;
  if (group.replicas != resize.from || fleet.cannot_scale) return outcome::Outdated{};
  if (resize.to > resize.from) {
    if (resize.to > group.max) return outcome::Outdated{};
    // Raising replicas now could spare a machine that we have drained and reported gone.
    if (std::ranges::any_of(fleet.members, &Member::doomed)) {
      return Wait{{"Unsettled", "a machine that was to be deleted is still there"}};
    }
  } else if (!fleet.can_lower_target() || resize.to < std::max(group.min, group.replicas + fleet.surplus)) {
    return outcome::Outdated{};
  }
  return Write{resize.to};
}

Step next_step(const Fleet& fleet, const DeleteInstance& deletion, Registration as_seen) {
  const Scalable& group = *fleet.scalable;
  const auto target =
      std::ranges::find_if(fleet.members, [&](const Member& each) { return each.instance.id == deletion.instance; });
  if (target == fleet.members.end() || target->instance.state == InstanceState::Deleting) return outcome::Done{};
  const Instance& instance = target->instance;
  if (as_seen == Registration::NotYet && instance.registration == Registration::Done) return outcome::Outdated{};
  // The decrement takes our machine, and only ours, if every other mark has a decrement of its own and no more.
  if (fleet.cannot_remove() || instance.cannot_remove || !fleet.settled()) return outcome::Outdated{};
  if (group.replicas <= group.min && instance.state == InstanceState::Running) {
    return outcome::Failed{{"MinSizeReached", fmt::format("it is at its min-size of {}", group.min)}};
  }

  Write write{group.replicas - 1, target->machine};
  for (const Member& other : fleet.members) {
    if (&other == &*target || other.doomed || other.mark() == Mark::None) continue;
    if (fleet.shrinking) return outcome::Outdated{};
    write.stale_marks.push_back(other.machine);
  }
  return write;
}

}  // namespace stepdown::capi
