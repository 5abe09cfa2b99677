#include "tests/simulation/cloud.hpp"

#include <algorithm>

#include "core/model/overloaded.hpp"

namespace stepdown::simulation {
namespace {

constexpr Duration kCallTimeout = 1min;
constexpr Duration kRestock = 25min;
constexpr Duration kShutdown = 3s;

int live_instances(const NodeGroup& group) {
  return static_cast<int>(std::ssize(group.instances) -
                          std::ranges::count(group.instances, InstanceState::Deleting, &Instance::state));
}

}  // namespace

Cloud::Cloud(World& world, Kubernetes& kubernetes) : world_(world), kubernetes_(kubernetes) {
  for (const GroupSpec& spec : world.scenario.groups) {
    const NodePtr template_node = a_node(spec.id).cpu(std::to_string(spec.cores)).label("group", spec.id);
    NodeGroup& group = groups_.emplace_back(NodeGroup{spec.id, spec.min, spec.max, spec.min, {}, template_node});
    for (int made = 0; made < spec.min; ++made) launch(group, {});
  }
  publish();
}

void Cloud::execute(const CloudCommand& command, const std::function<void(const Outcome&)>& reply) {
  world_.last_write = world_.clock.now();
  const auto carry_out = [&] {
    bill();
    Outcome outcome = match(
        command, [&](const Resize& each) { return resize(each); },
        [&](const DeleteInstance& each) { return delete_instance(each); },
        [](const auto&) -> Outcome { return outcome::Failed{{"unsupported", "these groups are fixed"}}; });
    publish();
    return outcome;
  };
  if (!world_.chance.happens(world_.faults.cloud_error)) return reply(carry_out());
  if (world_.chance.one_in(3)) return reply(outcome::Failed{{"refused", "the cloud said no"}});
  if (world_.chance.one_in(2)) carry_out();
  world_.clock.after(kCallTimeout, [reply] { reply(outcome::Unknown{{"timeout", "the cloud did not answer"}}); });
}

Outcome Cloud::resize(const Resize& command) {
  NodeGroup& group = group_named(command.group);
  // As every provider does: a stock-out may have ended since the view was taken.
  if (group.target != command.from || command.to < live_instances(group)) return outcome::Outdated{};
  group.target = command.to;
  if (group.target > group.max || group.target < group.min) {
    world_.promise_broken(fmt::format("{} was resized from {} to {}", group.id, command.from, command.to));
  }
  fill(group.id);
  return outcome::Done{};
}

Outcome Cloud::delete_instance(const DeleteInstance& command) {
  NodeGroup& group = group_named(command.group);
  const auto instance = std::ranges::find(group.instances, command.instance, &Instance::id);
  if (instance == group.instances.end() || instance->state == InstanceState::Deleting) return outcome::Done{};
  instance->state = InstanceState::Deleting;
  if (--group.target < group.min) world_.promise_broken(fmt::format("{} fell below its minimum", group.id));
  ++world_.result.nodes_removed;
  world_.clock.after(kShutdown + world_.chance.up_to(world_.faults.view_lag),
                     [this, command, ordered = world_.clock.now()] {
                       bill();
                       kubernetes_.remove_node(Symbol{command.instance}, ordered);
                       std::erase_if(group_named(command.group).instances,
                                     [&](const Instance& each) { return each.id == command.instance; });
                       publish();
                     });
  return outcome::Done{};
}

void Cloud::fill(const Symbol& id) {
  NodeGroup& group = group_named(id);
  while (live_instances(group) < group.target) {
    if (world_.chance.happens(world_.faults.bad_launch / 3)) {
      return world_.clock.after(kRestock, [this, id] {
        bill();
        fill(id);
        publish();
      });
    }
    launch(group, std::ranges::find(world_.scenario.groups, id, &GroupSpec::id)->boot_time);
    if (!world_.chance.happens(world_.faults.bad_launch * 2 / 3)) continue;
    // Only a Creating instance boots.
    group.instances.back().state = InstanceState::Running;
    if (world_.chance.one_in(2)) group.instances.back().launch_failure = {"stockout", "no machine is to be had"};
  }
}

void Cloud::launch(NodeGroup& group, Duration boot_time) {
  const std::string id = fmt::format("{}-{}", group.id, ++world_.result.nodes_added);
  group.instances.push_back({id, "test://" + id, {}, InstanceState::Creating});
  world_.clock.after(boot_time, [this, name = group.id, id] { boot(name, id); });
}

void Cloud::boot(const Symbol& group_id, const std::string& id) {
  NodeGroup& group = group_named(group_id);
  const auto instance = std::ranges::find(group.instances, id, &Instance::id);
  if (instance == group.instances.end() || instance->state != InstanceState::Creating) return;
  instance->state = InstanceState::Running;
  publish();
  const Symbol name{id};
  kubernetes_.add_node(a_node(name).label("group", group.id).with([&](Node& node) {
    node.capacity = node.allocatable = group.template_node->allocatable;
    node.created = node.ready_changed = world_.clock.now();
  }));
  if (!world_.chance.happens(world_.faults.node_outage)) return;
  world_.clock.after(world_.chance.up_to(1h), [this, name] {
    if (world_.faults.node_outage > 0) kubernetes_.lose_node(name, world_.chance.one_in(2));
  });
}

void Cloud::publish() { views_.push_back({world_.clock.now(), groups_}); }

std::shared_ptr<const CloudView> Cloud::view(Duration most_lag) {
  const Time seen = world_.clock.now() - world_.chance.up_to(most_lag);
  while (views_.size() > 1 && views_[1].as_of <= seen) views_.pop_front();
  return std::make_shared<const CloudView>(CloudView{world_.clock.now(), views_.front().groups});
}

void Cloud::bill() {
  const Time now = std::min(world_.clock.now(), kNow + world_.scenario.length);
  const double hours = to_seconds(now - std::exchange(billed_, now)) / 3600;
  for (const NodeGroup& group : groups_)
    world_.result.node_hours += hours * static_cast<double>(group.instances.size());
}

NodeGroup& Cloud::group_named(const Symbol& id) { return *std::ranges::find(groups_, id, &NodeGroup::id); }

}  // namespace stepdown::simulation
