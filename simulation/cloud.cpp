#include "simulation/cloud.hpp"

#include <algorithm>

#include "core/model/overloaded.hpp"
#include "simulation/manifests.hpp"

namespace stepdown::simulation {
namespace {

constexpr Duration kShutdown = 3s;

}  // namespace

int live_instances(const NodeGroup& group) {
  return static_cast<int>(std::ssize(group.instances) -
                          std::ranges::count(group.instances, InstanceState::Deleting, &Instance::state));
}

Instance* find_live(NodeGroup& group, const std::string& id) {
  const auto found = std::ranges::find(group.instances, id, &Instance::id);
  return found != group.instances.end() && found->state != InstanceState::Deleting ? &*found : nullptr;
}

void Cloud::start() {
  for (const GroupSpec& spec : world_.scenario.groups) {
    NodeGroup& group = groups_.emplace_back(make_group(spec));
    for (int made = 0; made < group.target; ++made) launch(group, {});
  }
  publish();
}

NodeGroup Cloud::make_group(const GroupSpec& spec) const {
  NodeGroup group{.id = spec.id, .min = spec.min, .max = spec.max};
  group.template_node = std::make_shared<const Node>(make_node(spec.id, spec));
  group.can_lower_target = true;
  group.cluster = "ours";
  group.target = spec.min;
  return group;
}

void Cloud::execute(const CloudCommand& command, const Reply& reply) {
  const Time now = world_.clock.now();
  Time done = now + kMinOneWayTime;
  if (std::holds_alternative<DeleteInstance>(command)) {
    Time& busy_until = busy_until_[group_of(command)];
    done = busy_until = std::max(done, busy_until) + world_.chance.up_to(world_.lags.delete_time);
  }
  answer(command, done - now, [this, command, now] { return carry_out(command, now); }, reply);
}

void Cloud::answer(const CloudCommand& /*command*/, Duration delay, const Work& work, const Reply& reply) {
  world_.clock.after(delay, [reply, work] { reply(work()); });
}

Outcome Cloud::carry_out(const CloudCommand& command, Time ordered) {
  bill();
  Outcome outcome = match(
      command, [&](const Resize& each) { return resize(each); },
      [&](const DeleteInstance& each) { return delete_instance(each, ordered); },
      [](const auto&) -> Outcome { return outcome::Failed{{"unsupported", "these groups are fixed"}}; });
  publish();
  return outcome;
}

// As with every provider, a stock-out may have ended since the view was taken.
bool Cloud::is_outdated(const Resize& command) {
  const NodeGroup& group = group_named(command.group);
  return group.target != command.from || command.to < live_instances(group);
}

Outcome Cloud::resize(const Resize& command) {
  if (is_outdated(command)) return outcome::Outdated{};
  group_named(command.group).target = command.to;
  fill(command.group);
  return outcome::Done{};
}

Outcome Cloud::delete_instance(const DeleteInstance& command, Time ordered) {
  NodeGroup& group = group_named(command.group);
  Instance* instance = find_live(group, command.instance);
  if (instance == nullptr) return outcome::Done{};
  if (group.target <= group.min) return outcome::Failed{{"minimum", "the group is at its minimum"}};
  instance->state = InstanceState::Deleting;
  --group.target;
  ++world_.result.nodes_removed;
  world_.result.unregistered_removed += node_of_.contains(instance->id) ? 0 : 1;
  world_.clock.after(kShutdown + world_.chance.up_to(world_.lags.delete_time),
                     [this, name = group.id, id = instance->id, ordered] {
                       bill();
                       if (const auto node = node_of_.extract(id)) kubernetes_.remove_node(node.mapped(), ordered);
                       std::erase_if(group_named(name).instances, [&](const Instance& each) { return each.id == id; });
                       publish();
                     });
  return outcome::Done{};
}

void Cloud::fill(const Symbol& id) {
  NodeGroup& group = group_named(id);
  while (live_instances(group) < group.target) add_machine(group, {});
}

Instance& Cloud::add_machine(NodeGroup& group, Duration max_lateness) {
  return launch(group, spec_of(group.id).boot_time + world_.chance.up_to(max_lateness));
}

Instance& Cloud::launch(NodeGroup& group, Duration boot_time) {
  const std::string id = fmt::format("{}-{}", group.id, ++world_.result.nodes_added);
  world_.clock.after(boot_time, [this, name = group.id, id] { boot(name, id); });
  return group.instances.emplace_back(Instance{id, "cloud://zone/" + id, {}, InstanceState::Creating});
}

void Cloud::boot(const Symbol& group, const std::string& id) {
  Instance* instance = find_live(group_named(group), id);
  if (instance == nullptr || instance->state != InstanceState::Creating) return;
  instance->state = InstanceState::Running;
  publish();
  register_node(group, *instance);
}

void Cloud::register_node(const Symbol& group, const Instance& instance) {
  Node node = make_node(instance.id, spec_of(group));
  node.provider_id = instance.provider_id;
  join(instance.id, std::move(node));
}

void Cloud::join(const std::string& instance, Node node) {
  node.created = node.ready_changed = world_.clock.now();
  node_of_[instance] = node.name;
  kubernetes_.add_node(std::make_shared<const Node>(std::move(node)));
}

CloudView Cloud::current_view() const {
  CloudView view{.as_of = world_.clock.now()};
  view.groups = groups_;
  view.cluster = "ours";
  return view;
}

std::shared_ptr<const CloudView> Cloud::view(Duration max_lag, Time now) {
  const Time read = last_read();
  const Time seen = read - world_.chance.up_to(max_lag);
  while (views_.size() > 1 && views_[1].as_of <= seen) views_.pop_front();
  CloudView dated = views_.front();
  dated.as_of = now - (world_.clock.now() - read);
  return std::make_shared<const CloudView>(std::move(dated));
}

void Cloud::bill() {
  const Time now = std::min(world_.clock.now(), world_.scenario.start + world_.scenario.length);
  const double hours = to_hours(now - billed_);
  billed_ = now;
  for (const NodeGroup& group : groups_) {
    world_.result.group_hours[group.id] += hours * static_cast<double>(group.instances.size());
  }
}

const GroupSpec& Cloud::spec_of(const Symbol& group) const {
  return *std::ranges::find(world_.scenario.groups, group, &GroupSpec::id);
}

NodeGroup& Cloud::group_named(const Symbol& id) { return *std::ranges::find(groups_, id, &NodeGroup::id); }

}  // namespace stepdown::simulation
