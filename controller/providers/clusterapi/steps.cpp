#include "controller/providers/clusterapi/steps.hpp"

#include <algorithm>

namespace stepdown::capi {
namespace {

Outcome refusal(std::string code, std::string message) {
  return outcome::Failed{{std::move(code), std::move(message)}};
}

Wait unsettled(const Fleet& fleet) {
  const int replicas = fleet.scalable->replicas;
  return {{"Unsettled", fmt::format("it has {} machines for {} replicas", replicas + fleet.surplus, replicas)}};
}

// Why a decrement might end some machine other than a marked one, or none.
std::optional<Outcome> bar_to_shrinking(const Fleet& fleet) {
  if (fleet.rolling_out) return refusal("RollingOut", "in a rollout, a decrement may reach any MachineSet");
  if (fleet.scalable->paused) return refusal("Paused", "it is paused");
  return std::nullopt;
}

}  // namespace

Step next_step(const Fleet& fleet, const Resize& resize) {
  const Scalable& group = *fleet.scalable;
  if (group.replicas != resize.from) return outcome::Outdated{};
  if (resize.to > resize.from) {
    if (resize.to > group.max) return outcome::Outdated{};
    // Raising replicas now could reprieve a machine that we have drained and reported gone.
    if (std::ranges::any_of(fleet.members, &Member::doomed)) return unsettled(fleet);
  } else {
    if (resize.to < std::max(group.min, group.replicas + fleet.surplus)) return outcome::Outdated{};
    if (const auto bar = bar_to_shrinking(fleet)) return *bar;
  }
  return Write{resize.to};
}

Step next_step(const Fleet& fleet, const DeleteInstance& deletion) {
  const Scalable& group = *fleet.scalable;
  const auto target =
      std::ranges::find_if(fleet.members, [&](const Member& each) { return each.instance.id == deletion.instance; });
  if (target == fleet.members.end() || target->instance.state == InstanceState::Deleting) return outcome::Done{};
  if (!target->machine) {
    return refusal("NoMachine", fmt::format("{} has no Machine, so it cannot be singled out", deletion.instance));
  }
  if (const auto bar = bar_to_shrinking(fleet)) return *bar;
  if (group.replicas <= group.min && target->instance.state == InstanceState::Running) {
    return refusal("MinSizeReached", fmt::format("it is at its min-size of {}", group.min));
  }

  // The decrement takes our machine, and only ours, if every other mark has a decrement of its own and no more.
  if (fleet.surplus != std::ranges::count_if(fleet.members, &Member::doomed)) return unsettled(fleet);
  Write write{group.replicas - 1, target->machine};
  for (const Member& other : fleet.members) {
    if (&other == &*target || other.doomed || other.mark() == Mark::None) continue;
    if (other.mark() == Mark::Foreign) {
      return refusal("OtherMachineMarked",
                     fmt::format("{} is annotated delete-machine, and might go instead", other.machine->name));
    }
    if (fleet.shrinking) return unsettled(fleet);
    write.stale_marks.push_back(other.machine);
  }
  return write;
}

}  // namespace stepdown::capi
