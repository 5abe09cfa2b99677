#include "tests/simulation/neighbour.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"
#include "simulation/scheduler.hpp"

namespace stepdown::simulation {
namespace {

constexpr Duration kNeighbourScan = 30s;
constexpr Duration kNeighbourUnneededTime = 2min;
constexpr Duration kWaitAfterTaint = 10s;
const Taint kDisrupted{kDisruptedTaint, {}, Effect::NoSchedule};

bool take_room(std::vector<Resources>& rooms, const Resources& request) {
  const auto room = std::ranges::find_if(rooms, [&](const Resources& each) { return fits_in(request, each); });
  if (room != rooms.end()) *room -= request;
  return room != rooms.end();
}

bool stops_a_drain(const PodPtr& pod) { return pod->traits->protection == Protection::On || pod->node.empty(); }

}  // namespace

void Neighbour::scan() {
  world_.clock.after(kNeighbourScan, [this] { scan(); });
  add_nodes();
  if (!is_draining_) remove_a_node();
}

void Neighbour::add_nodes() {
  std::vector<Resources> coming;
  std::map<Symbol, int> targets;
  for (const NodeGroup& group : cloud_.groups()) {
    targets[group.id] = group.target;
    coming.insert(coming.end(), std::ranges::count(group.instances, InstanceState::Creating, &Instance::state),
                  group.template_node->allocatable);
  }
  for (const PodPtr& pod : kubernetes_.pods_on({})) {
    const bool has_a_node = !kubernetes_.records().at(pod->name.str()).chosen.empty();
    if (pod->scheduling != Scheduling::Unschedulable || has_a_node || !pod->spec->affinity.empty()) continue;
    const Resources& request = pod->spec->request;
    const auto group = std::ranges::find_if(cloud_.groups(), [&](const NodeGroup& each) {
      return targets[each.id] < each.max && fits_in(request, each.template_node->allocatable);
    });
    bool has_room = take_room(coming, request);
    if (!has_room && group != cloud_.groups().end()) {
      ++targets[group->id];
      coming.push_back(group->template_node->allocatable - request);
      has_room = true;
    }
    if (pod->is_our_placeholder()) kubernetes_.answer_placeholder(*pod, has_room ? "" : "max node group size reached");
  }
  for (const NodeGroup& group : cloud_.groups()) {
    if (targets[group.id] > group.target)
      cloud_.execute(Resize{.group = group.id, .from = group.target, .to = targets[group.id]}, [](const Outcome&) {});
  }
}

bool Neighbour::can_do_without(const Node& node) const {
  const All<Pod> pods = kubernetes_.pods_on_or_nominated_to(node.name);
  if (pods.empty() || std::ranges::any_of(pods, stops_a_drain)) return pods.empty();
  std::vector<Resources> rooms;
  for (const auto& [name, other] : kubernetes_.nodes().all()) {
    if (other->name == node.name || other->closed || !admits(*other, Pod{})) continue;
    rooms.push_back(other->allocatable);
    for (const PodPtr& pod : kubernetes_.pods_on(other->name)) rooms.back() -= pod->spec->request;
  }
  return std::ranges::all_of(pods, [&](const PodPtr& pod) { return take_room(rooms, pod->spec->request); });
}

void Neighbour::remove_a_node() {
  const Time now = world_.clock.now();
  const auto before = std::exchange(unneeded_since_, {});
  for (const NodeGroup& group : cloud_.groups()) {
    for (const Instance& instance : group.instances) {
      const NodePtr node = kubernetes_.nodes().find(instance.id);
      if (!node || instance.state != InstanceState::Running || group.target <= group.min || !can_do_without(*node))
        continue;
      const Time since = unneeded_since_[node->name] = before.contains(node->name) ? before.at(node->name) : now;
      if (now - since < kNeighbourUnneededTime || std::exchange(is_draining_, true)) continue;
      kubernetes_.edit_node(node->name, [](Node& each) { each.taints.push_back(kDisrupted); });
      world_.clock.after(kWaitAfterTaint, [this, name = node->name, id = group.id] {
        drain(name, {.group = id, .instance = name.str()});
      });
    }
  }
}

void Neighbour::drain(const Symbol& node, const DeleteInstance& deletion) {
  is_draining_ = false;
  const All<Pod> pods = kubernetes_.pods_on_or_nominated_to(node);
  if (std::ranges::any_of(pods, stops_a_drain))
    return kubernetes_.edit_node(node, [](Node& each) { std::erase(each.taints, kDisrupted); });
  world_.trace("the neighbour drains {}", node);
  for (const PodPtr& pod : pods) {
    const PodRecord& record = kubernetes_.records().at(pod->name.str());
    if (record.owner.purpose != Purpose::Service) {
      kubernetes_.promises_to(pod->name.str()).met_protecting_webhook
          ? world_.promise_broken(fmt::format("the neighbour evicted the build {}", pod->name))
          : world_.excuse(Excuse::NeverProtected);
    }
    kubernetes_.remove(pod->name.str());
  }
  cloud_.execute(deletion, [](const Outcome&) {});
}

}  // namespace stepdown::simulation
