#include "core/cluster/memory.hpp"

#include <algorithm>

#include "core/model/overloaded.hpp"

namespace stepdown {
namespace {

bool adds_nodes(const CloudCommand& command) {
  const auto* resize = std::get_if<Resize>(&command);
  return resize != nullptr ? resize->to > resize->from : std::holds_alternative<CreateGroup>(command);
}

// `target` is what the group's target would be after the earlier orders that are still not shown.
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

int target_after(const PendingCommand& order, const Symbol& group, int target) {
  const auto* resize = std::get_if<Resize>(&order.command);
  return resize != nullptr && resize->group == group && resize->from == target ? resize->to : target;
}

}  // namespace

void ClusterMemory::ordered(const CloudCommand& command, Time now) {
  orders.push_back({command});
  if (!adds_nodes(command)) return;
  GroupMemory& group = groups[group_of(command)];
  group.waiting_for_nodes_since = now;
  group.timed_out_waiting = false;
}

void ClusterMemory::answered(const CloudCommand& command, const Outcome& outcome, const ClusterPolicy& policy,
                             Time now) {
  auto order = std::ranges::find_if(
      orders, [&](const PendingCommand& each) { return !each.answered && each.command == command; });
  if (order == orders.end()) order = orders.insert(order, {command});  // a removal gives its own command
  order->answered = now;
  match(
      outcome, [](const outcome::Done&) {}, [&](const outcome::Outdated&) { orders.erase(order); },
      [&](const outcome::Unknown& unknown) { order->unknown_outcome = unknown.fault; },
      [&](const outcome::Failed& failed) {
        orders.erase(order);
        if (adds_nodes(command)) back_off(group_of(command), failed.fault, policy, now);
      });
}

void ClusterMemory::catch_up(const CloudView& view, const ClusterPolicy& policy, Time now) {
  std::vector<PendingCommand> all = std::exchange(orders, {});
  for (PendingCommand& order : all) {
    const auto found = std::ranges::find(view.groups, group_of(order.command), &NodeGroup::id);
    const NodeGroup* group = found != view.groups.end() ? &*found : nullptr;
    if (order.answered && shown(order.command, group, group != nullptr ? expected_target(*group) : 0)) continue;
    if (!order.answered || view.as_of <= *order.answered + policy.view_lag) {
      orders.push_back(std::move(order));
    } else if (order.unknown_outcome && adds_nodes(order.command)) {
      back_off(group_of(order.command), *order.unknown_outcome, policy, now);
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
  Duration length = policy.initial_backoff;
  // Several instances of one scale-up fail one after another; that is one failure, not a reason to double.
  if (backoff) length = now < backoff->until() ? backoff->length : std::min(2 * backoff->length, policy.max_backoff);
  backoff = Backoff{fault, now, length};
  failures.push_back({group, fault});
}

int ClusterMemory::expected_target(const NodeGroup& group) const {
  int target = group.target;
  for (const PendingCommand& order : orders) target = target_after(order, group.id, target);
  return target;
}

bool ClusterMemory::awaits(const CloudCommand& command) const {
  return std::ranges::find(orders, command, &PendingCommand::command) != orders.end();
}

bool ClusterMemory::creating_group() const {
  return std::ranges::any_of(
      orders, [](const PendingCommand& order) { return std::holds_alternative<CreateGroup>(order.command); });
}

bool ClusterMemory::backed_off(const Symbol& group, Time now) const {
  const auto found = groups.find(group);
  return found != groups.end() && found->second.backoff && now < found->second.backoff->until();
}

}  // namespace stepdown
