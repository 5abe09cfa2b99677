#include "tests/simulation/faulty_cloud.hpp"

#include <algorithm>

#include "simulation/manifests.hpp"

namespace stepdown::simulation {
namespace {

constexpr Duration kCallTimeout = 1min;
constexpr Duration kMaxEffectAfterTimeout = 2min;
constexpr Duration kRestock = 25min;
constexpr Duration kMaxLateness = 40min;
constexpr Duration kMaxCloudOutage = 20min;

const Taint kBootTaint{"example.test/agent-not-ready", {}, Effect::NoSchedule};

}  // namespace

void FaultyCloud::start() {
  Cloud::start();
  for (const auto& [group, quirks] : world_.scenario.quirks) {
    if (quirks.undiscovered_after) world_.clock.after(*quirks.undiscovered_after, [this] { publish(); });
  }
  suffer_outages();
}

NodeGroup FaultyCloud::make_group(const GroupSpec& spec) const {
  const GroupQuirks& quirks = world_.quirks_of(spec.id);
  NodeGroup group = Cloud::make_group(spec);
  group.can_lower_target = !quirks.picks_victims_when_lowered;
  if (quirks.ignores_the_victim) group.cannot_remove = "the pool would end its oldest instance";
  if (quirks.of_another_cluster) {
    group.cluster = "theirs";
    group.target += 2;
  }
  if (!world_.scenario.cloud_names_clusters) group.cluster = {};
  return group;
}

CloudView FaultyCloud::current_view() const {
  CloudView view = Cloud::current_view();
  std::erase_if(view.groups, [&](const NodeGroup& group) { return !is_discovered(group.id); });
  if (!world_.scenario.cloud_names_clusters) view.cluster = {};
  return view;
}

bool FaultyCloud::is_discovered(const Symbol& group) const {
  const auto& until = world_.quirks_of(group).undiscovered_after;
  return !until || world_.clock.now() < world_.scenario.start + *until;
}

void FaultyCloud::answer(const CloudCommand& command, Duration delay, const Work& work, const Reply& reply) {
  if (!world_.chance.happens(world_.faults.cloud_error)) return Cloud::answer(command, delay, work, reply);
  world_.note_cloud_fault(kCallTimeout);
  if (world_.chance.one_in(3)) {
    return world_.clock.after(delay, [reply] { reply(outcome::Failed{{"refused", "the cloud said no"}}); });
  }
  if (world_.chance.one_in(2)) {
    const bool is_delete = std::holds_alternative<DeleteInstance>(command);
    world_.clock.after(is_delete ? world_.chance.up_to(kCallTimeout + kMaxEffectAfterTimeout) : 0s, work);
  }
  world_.clock.after(kCallTimeout, [reply] { reply(outcome::Unknown{{"timeout", "the cloud did not answer"}}); });
}

Outcome FaultyCloud::delete_instance(const DeleteInstance& command, Time ordered) {
  NodeGroup& group = group_named(command.group);
  DeleteInstance understood = command;
  if (world_.quirks_of(group.id).ignores_the_victim && find_live(group, command.instance) != nullptr) {
    const auto is_live = [](const Instance& each) { return each.state != InstanceState::Deleting; };
    understood.instance = std::ranges::find_if(group.instances, is_live)->id;
  }
  return Cloud::delete_instance(understood, ordered);
}

void FaultyCloud::fill(const Symbol& id) {
  NodeGroup& group = group_named(id);
  const GroupSpec& spec = spec_of(id);
  const GroupQuirks& quirks = world_.quirks_of(id);
  const double bad_launch = quirks.of_another_cluster ? 0 : world_.faults.bad_launch;
  while (live_instances(group) < group.target) {
    if (world_.chance.happens(bad_launch / 3)) {
      world_.note_cloud_fault(kRestock);
      return world_.clock.after(kRestock, [this, id] {
        bill();
        fill(id);
        publish();
      });
    }
    const bool late = world_.chance.happens(world_.faults.late_registration);
    Instance& instance = add_machine(group, late ? kMaxLateness : 0s);
    if (late || quirks.of_another_cluster || !quirks.missing_cpu.is_zero())
      world_.note_cloud_fault(late ? kMaxLateness : spec.boot_time);
    if (!world_.chance.happens(bad_launch * 2 / 3)) continue;
    world_.note_cloud_fault();
    instance.state = InstanceState::Running;  // only a Creating one boots
    if (world_.chance.one_in(2)) instance.launch_failure = {"stockout", "no machine is to be had"};
  }
}

void FaultyCloud::register_node(const Symbol& group, const Instance& instance) {
  const GroupQuirks& quirks = world_.quirks_of(group);
  if (quirks.of_another_cluster) return;
  const std::string id = instance.id;

  const bool disguised = world_.chance.happens(world_.faults.other_name);
  if (disguised) world_.note_cloud_fault();
  const Symbol name{disguised ? "host-" + id : id};
  Node node = make_node(name, spec_of(group));
  node.capacity.cpu -= quirks.missing_cpu;
  node.allocatable.cpu -= quirks.missing_cpu;
  start_late(node, quirks);
  if (quirks.differs_from_template()) purchases_.came_unlike_template(group, id, name);
  node.provider_id = !disguised ? instance.provider_id : world_.chance.one_in(2) ? "" : "k3s://" + name.str();
  join(id, std::move(node));
  choose_fate(group, id, name);
}

void FaultyCloud::choose_fate(const Symbol& group, const std::string& id, const Symbol& name) {
  if (world_.chance.happens(world_.faults.node_outage)) {
    world_.clock.after(world_.chance.up_to(1h), [this, group, name] {
      if (world_.faults.node_outage <= 0) return;
      purchases_.taken_away(group, name);
      kubernetes_.lose_node(name, world_.chance.one_in(2));
    });
  } else if (world_.chance.happens(world_.faults.replacement)) {
    world_.clock.after(world_.chance.up_to(1h), [this, group, id] {
      if (world_.faults.replacement > 0) replace(group, id);
    });
  } else if (world_.chance.happens(world_.faults.interruption)) {
    world_.clock.after(world_.chance.up_to(1h), [this, group, id, name] { interrupt(group, id, name); });
  } else if (world_.chance.happens(world_.faults.sick_node)) {
    world_.clock.after(world_.chance.up_to(1h), [this, name] {
      if (world_.faults.sick_node > 0) kubernetes_.make_sick(name);
    });
  }
}

void FaultyCloud::start_late(Node& node, const GroupQuirks& quirks) {
  if (quirks.device_delay > 0s) {
    world_.clock.after(quirks.device_delay, [this, name = node.name, room = node.capacity] {
      kubernetes_.edit_node(name, [&](Node& each) {
        each.capacity.set(kDevice, room.get(kDevice));
        each.allocatable.set(kDevice, room.get(kDevice));
      });
    });
    node.capacity.set(kDevice, {});
    node.allocatable.set(kDevice, {});
  }
  if (quirks.boot_taint_time > 0s) {
    node.taints.push_back(kBootTaint);
    world_.clock.after(quirks.boot_taint_time, [this, name = node.name] {
      kubernetes_.edit_node(name, [](Node& each) { std::erase(each.taints, kBootTaint); });
    });
  }
}

void FaultyCloud::interrupt(const Symbol& group, const std::string& id, const Symbol& node) {
  static const Taint notice{"aws-node-termination-handler/spot-itn", "spot-itn", Effect::NoSchedule};
  if (world_.faults.interruption == 0 || find_live(group_named(group), id) == nullptr) return;
  ++world_.findings.interruptions;
  world_.trace("{} gets notice", node);
  kubernetes_.edit_node(node, [](Node& each) { each.taints.push_back(notice); });
  world_.clock.after(2min, [=, this] {
    replace(group, id);
    kubernetes_.edit_node(node, [](Node& each) { std::erase(each.taints, notice); });
  });
}

// The successor may come up under the same host name, and so take over the Node with its old provider ID.
void FaultyCloud::replace(const Symbol& group_id, const std::string& id) {
  NodeGroup& group = group_named(group_id);
  if (find_live(group, id) == nullptr) return;
  bill();
  std::erase_if(group.instances, [&](const Instance& each) { return each.id == id; });
  const Symbol node = node_of_.extract(id).mapped();
  purchases_.taken_away(group_id, node);
  world_.note_cloud_fault();
  Instance& successor = launch(group, spec_of(group_id).boot_time);
  if (world_.chance.one_in(4)) {
    successor.state = InstanceState::Running;
    node_of_[successor.id] = node;
  } else {
    kubernetes_.remove_node(node, std::nullopt);
  }
  publish();
}

void FaultyCloud::suffer_outages() {
  if (world_.faults.cloud_outage_every == 0s) return;
  world_.clock.after(world_.chance.until_next(world_.faults.cloud_outage_every), [this] {
    if (world_.faults.cloud_outage_every > 0s) {
      unreadable_since_ = world_.clock.now();
      world_.note_cloud_fault(kMaxCloudOutage);
    }
    world_.clock.after(world_.chance.up_to(kMaxCloudOutage), [this] {
      unreadable_since_.reset();
      suffer_outages();
    });
  });
}

}  // namespace stepdown::simulation
