#include "simulation/kubernetes.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/cluster/marks.hpp"
#include "core/model/overloaded.hpp"
#include "core/model/run_room.hpp"
#include "simulation/manifests.hpp"
#include "simulation/scheduler.hpp"

namespace stepdown::simulation {
namespace {

// A slower binding is announced by a nomination, as since Kubernetes 1.35.
constexpr Duration kMaxSilentBinding = 4s;
constexpr Duration kMaxOutage = 10min;
// For how long the pods of a ReplicaSet tolerate an unready node.
constexpr Duration kToleration = 5min;

const Symbol& owner_of(const Pod& pod) { return pod.traits->controller->name; }

}  // namespace

void Kubernetes::add_node(NodePtr node) {
  const std::string name = node->name.str();
  nodes_.put(name, std::move(node), world_.clock.now());
  wake_scheduler();
}

void Kubernetes::edit_node(const Symbol& name, const std::function<void(Node&)>& change) {
  nodes_.edit(name.str(), world_.clock.now(), change);
  wake_scheduler();
}

void Kubernetes::apply(const NodeEdit& edit) {
  world_.last_write = world_.clock.now();
  edit_node(edit.node, [&](Node& node) {
    if (edit.unless_deleting && is_being_deleted(node)) return;
    for (const TaintChange& change : edit.taints) {
      const bool had = std::erase_if(node.taints, [&](const Taint& taint) { return taint.key == change.key; }) > 0;
      if (change.since) node.taints.push_back(*change.taint());
      if (change.since && change.key == kRetiringTaint && !had) ++world_.result.retirements;
      if (change.since && change.key == kReplacingTaint && !had) ++world_.result.replacements;
    }
    auto annotations = edit.annotations;
    if (edit.cordon != Cordon::Leave) {
      node.cordoned = edit.cordon == Cordon::Set;
      annotations[kCordonedAnnotation] = node.cordoned ? std::optional<Symbol>{"true"} : std::nullopt;
    }
    for (const auto& [key, value] : annotations) {
      node.annotations.erase(key);
      if (value) node.annotations[key] = *value;
    }
  });
}

void Kubernetes::apply(const ClusterWrite& write) {
  match(
      write, [&](const Retaint& retaint) { apply(retaint_edit(retaint.node, retaint.changes)); },
      [&](const DismissRunner&) { world_.promise_broken("a runner was dismissed in a cluster that has none"); },
      [&](const AdvertiseRoom& advertised) {
        world_.last_write = world_.clock.now();
        edit_node(advertised.node, [&](Node& node) {
          set_run_room(node.capacity, advertised.room);
          set_run_room(node.allocatable, advertised.room);
        });
      },
      [&](const WriteOffer& offered) { webhook_.receive(offered); },
      [&](const ProfileWrite& stored) { profiles_.put(stored.key.object_name(), stored.profile, world_.clock.now()); });
}

void Kubernetes::set_paused(bool paused) {
  Namespace home{.name = world_.scenario.policy.home_namespace};
  if (paused) home.annotations[kPausedAnnotation] = "true";
  namespaces_.put(home.name.str(), std::make_shared<const Namespace>(home), world_.clock.now());
  paused_since_ = paused ? std::optional{world_.clock.now()} : std::nullopt;
}

// No taint keeps off a pod that tolerates them all, nor is there a Node to taint before it registers. The last recheck
// cannot see what comes after it.
bool Kubernetes::is_beyond_help(const Pod& pod, const Node& node, Time ordered) const {
  const Time last_recheck = ordered - world_.scenario.faults.api_latency - 2 * kMinOneWayTime;
  if (node.created >= last_recheck) return true;
  return !pod.spec->node_rules->tolerations.empty() &&
         records_.at(pod.name.str()).chosen_at >= last_recheck - kMaxSilentBinding;
}

void Kubernetes::remove_node(const Symbol& name, std::optional<Time> ordered) {
  const NodePtr node = nodes_.find(name.str());
  const bool was_dead = dead_.erase(name) > 0;
  nodes_.put(name.str(), nullptr, world_.clock.now());
  for (const PodPtr& pod : pods_on_or_nominated_to(name)) {
    if (ordered && !was_dead && !pod->terminating() && !is_beyond_help(*pod, *node, *ordered)) {
      world_.promise_broken(fmt::format("{} went with its node {}", pod->name, name));
    }
    if (pod->node != name) continue;
    disrupt(pod->name.str());
    erase(pod->name.str());
  }
}

void Kubernetes::lose_node(const Symbol& name, bool for_good) {
  const auto set_ready = [this, name](bool ready) {
    edit_node(name, [&](Node& node) {
      node.ready = ready;
      node.ready_changed = world_.clock.now() + world_.faults.kubelet_clock_error;
      std::erase(node.taints, kNotReady);
      if (!ready) node.taints.push_back(kNotReady);
    });
  };
  set_ready(false);
  if (!for_good) return world_.clock.after(world_.chance.up_to(kMaxOutage), [set_ready] { set_ready(true); });
  dead_.insert(name);
  world_.clock.after(kToleration, [this, name] {
    for (const PodPtr& pod : pods_on(name)) {
      if (records_.at(pod->name.str()).owner.purpose != Purpose::Service) continue;
      disrupt(pod->name.str());
      erase(pod->name.str());
    }
  });
}

void Kubernetes::create(PodPtr pod, PodOwner owner) {
  if (owner.purpose == Purpose::Anchor) pod = webhook_.admit(pod, owner.demand, paused_since_);
  pods_.put(pod->name.str(), pod, world_.clock.now());
  records_.emplace(pod->name.str(), Record{std::move(owner), pod->spec->request, webhook_.preferences_of(*pod)});
  queue_.push_back(pod->name.str());
  wake_scheduler();
}

void Kubernetes::finish(const std::string& pod) {
  if (const PodPtr found = pods_.find(pod); found && !dead_.contains(found->node)) erase(pod);
}

bool Kubernetes::evict(const std::string& name, Duration grace) {
  const PodPtr pod = pods_.find(name);
  if (!pod || pod->terminating()) return true;
  if (records_.at(name).owner.purpose != Purpose::Service) {
    world_.promise_broken(fmt::format("the build {} was evicted", name));
  }
  const auto budget = budgets_.find(owner_of(*pod).str());
  if (budget && budget->disruptions_allowed <= 0) return false;

  ++world_.result.evictions;
  pods_.edit(name, world_.clock.now(), [&](Pod& each) { each.deletion_deadline = world_.clock.now() + grace; });
  update_budgets();
  disrupt(name);
  world_.clock.after(world_.chance.up_to(grace), [this, name] { finish(name); });
  return true;
}

void Kubernetes::disrupt(const std::string& pod) {
  std::exchange(records_.at(pod).owner.disrupted, [] {})();
}

void Kubernetes::erase(const std::string& pod) {
  pods_.put(pod, nullptr, world_.clock.now());
  records_.erase(pod);
  std::erase(queue_, pod);
  update_budgets();
  wake_scheduler();
}

void Kubernetes::add_service(const Symbol& name, const Service& service) {
  services_.emplace(name, service);
  workloads_.push_back(std::make_shared<const Workload>(Workload{"ReplicaSet", kNamespace, name, service.replicas}));
  const DisruptionBudget budget{kNamespace, name.str(), Selector::parse("app=" + name.str())};
  budgets_.put(name.str(), std::make_shared<const DisruptionBudget>(budget), world_.clock.now());
}

void Kubernetes::update_budgets() {
  for (const auto& [name, service] : services_) {
    const auto healthy = std::ranges::count_if(pods_.all(), [&](const auto& entry) {
      const Pod& pod = *entry.second;
      return owner_of(pod) == name && !pod.node.empty() && !pod.terminating();
    });
    const int allowed = std::max(0, static_cast<int>(healthy) - service.replicas + service.max_unavailable);
    if (budgets_.find(name.str())->disruptions_allowed == allowed) continue;
    budgets_.edit(name.str(), world_.clock.now(), [&](DisruptionBudget& each) { each.disruptions_allowed = allowed; });
  }
}

All<Pod> Kubernetes::pods_on(const Symbol& node) const {
  All<Pod> pods;
  for (const auto& [name, pod] : pods_.all()) {
    if (pod->node == node) pods.push_back(pod);
  }
  return pods;
}

All<Pod> Kubernetes::pods_on_or_nominated_to(const Symbol& node) const {
  All<Pod> pods = pods_.list();
  std::erase_if(pods, [&](const PodPtr& pod) { return pod->node != node && pod->nominated_node != node; });
  return pods;
}

bool Kubernetes::runs_a_task() const {
  return std::ranges::any_of(records_, [&](const auto& entry) {
    const NodePtr node = nodes_.find(pods_.find(entry.first)->node.str());
    return node && node->ready && entry.second.owner.purpose == Purpose::Task;
  });
}

std::size_t Kubernetes::unbooked_runs() const {
  return std::ranges::count_if(records_, [&](const auto& entry) {
    return entry.second.owner.purpose == Purpose::Anchor && !has_run_room(entry.second.request);
  });
}

// Services know nothing of bookings, and may take the room at any time.
bool Kubernetes::was_promised_room(const Pod& follower) const {
  const PodPtr anchor = pods_.find(records_.at(follower.name.str()).owner.follows);
  const NodePtr node = anchor ? nodes_.find(anchor->node.str()) : nullptr;
  const auto is_service = [&](const PodPtr& pod) {
    return records_.at(pod->name.str()).owner.purpose == Purpose::Service;
  };
  return node && node->ready && records_.at(anchor->name.str()).has_booked_room &&
         std::ranges::none_of(pods_on(node->name), is_service);
}

Objects Kubernetes::watched(Duration max_lag) {
  const auto seen = [&] { return world_.clock.now() - world_.chance.up_to(max_lag); };
  return {.nodes = nodes_.watched(seen()),
          .pods = pods_.watched(seen()),
          .namespaces = namespaces_.watched(seen()),
          .budgets = budgets_.watched(seen()),
          .workloads = workloads_,
          .profiles = profiles_.watched(seen())};
}

void Kubernetes::wake_scheduler() {
  if (queue_.empty() || std::exchange(scheduler_woken_, true)) return;
  world_.clock.after(500ms, [this] { schedule(); });
}

void Kubernetes::schedule() {
  scheduler_woken_ = false;
  std::vector<Host> hosts;
  for (const auto& [name, node] : nodes_.all()) hosts.push_back({node.get()});
  std::unordered_map<Symbol, std::span<Host>> by_name;  // empty for a node that is not there
  for (Host& host : hosts) by_name[host.node->name] = {&host, 1};
  for (const auto& [name, record] : records_) {
    for (Host& host : by_name[record.chosen]) host.used += record.request;
  }

  std::set<const PodSpec*> refused;  // nothing is freed within a round
  for (const std::string& name : std::exchange(queue_, {})) {
    const PodPtr pod = pods_.find(name);
    Record& record = records_.at(name);
    std::span<Host> allowed = hosts;
    if (!record.owner.follows.empty()) {
      const PodPtr leader = pods_.find(record.owner.follows);
      allowed = by_name[leader ? leader->node : Symbol{}];
    }
    if (refused.contains(&*pod->spec)) allowed = {};
    if (Host* host = choose_node(*pod, record.preferred, allowed, world_.scenario.scheduler_packs, world_.chance)) {
      const Node* node = host->node;
      record.chosen = node->name;
      record.chosen_at = world_.clock.now();
      host->used += record.request;
      const Duration lag = world_.chance.up_to(world_.faults.bind_lag);
      if (lag > kMaxSilentBinding)
        pods_.edit(name, record.chosen_at, [&](Pod& each) { each.nominated_node = node->name; });
      world_.clock.after(lag, [this, name, to = node->name] { bind(name, to); });
      continue;
    }
    refused.insert(&*pod->spec);
    queue_.push_back(name);
    if (pod->scheduling == Scheduling::Unschedulable) continue;
    pods_.edit(name, world_.clock.now(), [](Pod& each) { each.scheduling = Scheduling::Unschedulable; });
    on_unschedulable();
  }
}

void Kubernetes::bind(const std::string& name, const Symbol& node) {
  if (!records_.contains(name)) return;
  const Time now = world_.clock.now();
  if (!nodes_.find(node.str())) {
    pods_.edit(name, now, [](Pod& pod) { pod.nominated_node = {}; });
    queue_.push_back(name);
    return wake_scheduler();
  }
  pods_.edit(name, now, [&](Pod& pod) {
    pod.node = node;
    pod.nominated_node = {};
    pod.phase = Phase::Running;
    pod.scheduling = Scheduling::Untried;
    pod.started = now;
  });
  used_.insert(node);
  const Resources& room = nodes_.find(node.str())->allocatable;
  const Resources& request = pods_.find(name)->spec->request;
  records_.at(name).has_booked_room =
      has_run_room(request) && run_room_in(room).at_least(run_room_in(request)).fits_in(Compute::of(room));
  update_budgets();
  wake_scheduler();
  records_.at(name).owner.started();
}

}  // namespace stepdown::simulation
