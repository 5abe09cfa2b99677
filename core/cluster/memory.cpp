#include "core/cluster/memory.hpp"

#include <algorithm>
#include <set>

#include "core/model/backoff.hpp"
#include "core/model/overloaded.hpp"

namespace stepdown {
namespace {

bool adds_nodes(const CloudCommand& command) {
  const auto* resize = std::get_if<Resize>(&command);
  return resize != nullptr ? resize->to > resize->from : std::holds_alternative<CreateGroup>(command);
}

// `target` is what the group's target would be after the earlier commands that are still not shown.
bool shown(const CloudCommand& command, const NodeGroup* group, int target) {
  if (group == nullptr) return !std::holds_alternative<CreateGroup>(command);
  return match(
      command, [&](const Resize& resize) { return resize.from != target; },
      [&](const DeleteInstance& deletion) {
        const auto instance = std::ranges::find(group->instances, deletion.instance, &Instance::id);
        return instance == group->instances.end() || instance->state == InstanceState::Deleting;
      },
      [](const CreateGroup&) { return true; }, [](const DeleteGroup&) { return false; });
}

int target_after(const PendingCommand& pending, const Symbol& group, int target) {
  const auto* resize = std::get_if<Resize>(&pending.command);
  return resize != nullptr && resize->group == group && resize->from == target ? resize->to : target;
}

}  // namespace

void ClusterMemory::ordered(const CloudCommand& command, Time now) {
  pending_commands.push_back({command});
  if (!adds_nodes(command)) return;
  GroupMemory& group = groups[group_of(command)];
  group.waiting_for_nodes_since = now;
  group.timed_out_waiting = false;
  group.grown = true;
}

void ClusterMemory::answered(const CloudCommand& command, const Outcome& outcome, const ClusterPolicy& policy,
                             Time now) {
  auto pending = std::ranges::find_if(
      pending_commands, [&](const PendingCommand& each) { return !each.answered && each.command == command; });
  if (pending == pending_commands.end())
    pending = pending_commands.insert(pending, {command});  // a removal gives its own command
  pending->answered = now;
  match(
      outcome, [](const outcome::Done&) {}, [&](const outcome::Outdated&) { pending_commands.erase(pending); },
      [&](const outcome::Unknown& unknown) { pending->unknown_outcome = unknown.fault; },
      [&](const outcome::Failed& failed) {
        pending_commands.erase(pending);
        if (adds_nodes(command)) back_off(group_of(command), failed.fault, policy, now);
      });
}

void ClusterMemory::catch_up(const CloudView& view, const ClusterPolicy& policy, Time now) {
  const auto group_in_view = [&](const CloudCommand& command) {
    const auto found = std::ranges::find(view.groups, group_of(command), &NodeGroup::id);
    return found != view.groups.end() ? &*found : nullptr;
  };
  // A growth by one and then a deletion leave the target as it was. But a view that shows the second has the first.
  std::set<Symbol> showing_deletion;
  for (const PendingCommand& pending : pending_commands) {
    if (std::holds_alternative<DeleteInstance>(pending.command) &&
        shown(pending.command, group_in_view(pending.command), 0)) {
      showing_deletion.insert(group_of(pending.command));
    }
  }

  std::vector<PendingCommand> all = std::exchange(pending_commands, {});
  for (PendingCommand& pending : all) {
    const NodeGroup* group = group_in_view(pending.command);
    if (pending.answered && shown(pending.command, group, group != nullptr ? expected_target(*group) : 0)) continue;
    if (pending.answered && !pending.unknown_outcome && std::holds_alternative<Resize>(pending.command) &&
        showing_deletion.contains(group_of(pending.command))) {
      continue;
    }
    if (!pending.answered || view.as_of <= *pending.answered + policy.view_lag) {
      pending_commands.push_back(std::move(pending));
    } else if (pending.unknown_outcome && adds_nodes(pending.command)) {
      back_off(group_of(pending.command), *pending.unknown_outcome, policy, now);
    }
  }
  for (auto& [id, group] : groups) {
    if (group.backoff && now - group.backoff->failed_at > policy.backoff_reset) group.backoff.reset();
  }
  std::erase_if(groups, [&](const auto& entry) {
    return !entry.second.backoff && std::ranges::find(view.groups, entry.first, &NodeGroup::id) == view.groups.end();
  });
}

void ClusterMemory::back_off(const Symbol& group, const ProviderFault& fault, const ClusterPolicy& policy, Time now) {
  std::optional<Backoff>& backoff = groups[group].backoff;
  const ExponentialBackoff lengths{policy.initial_backoff, policy.max_backoff};
  Duration length = lengths.first;
  // Several instances of one scale-up fail one after another; that is one failure, not a reason to double.
  if (backoff) length = now < backoff->until() ? backoff->length : lengths.after(backoff->length);
  backoff = Backoff{fault, now, length};
  failures.push_back({group, fault});
}

int ClusterMemory::expected_target(const NodeGroup& group) const {
  int target = group.target;
  for (const PendingCommand& pending : pending_commands) target = target_after(pending, group.id, target);
  return target;
}

bool ClusterMemory::awaits(const CloudCommand& command) const {
  return std::ranges::find(pending_commands, command, &PendingCommand::command) != pending_commands.end();
}

bool ClusterMemory::creating_group() const {
  return std::ranges::any_of(pending_commands, [](const PendingCommand& pending) {
    return std::holds_alternative<CreateGroup>(pending.command);
  });
}

bool ClusterMemory::backed_off(const Symbol& group, Time now) const {
  const auto found = groups.find(group);
  return found != groups.end() && found->second.backoff && now < found->second.backoff->until();
}

}  // namespace stepdown
