#include "simulation/kubernetes.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/cluster/marks.hpp"
#include "core/model/overloaded.hpp"
#include "simulation/manifests.hpp"

namespace stepdown::simulation {
namespace {

const Symbol& owner_of(const Pod& pod) { return pod.traits->controller->name; }

}  // namespace

bool nominates(const LetIn& edit, const Pod& pod) {
  return edit.nominate && (edit.was_held ? pod.has_run_gate : pod.nominated_node.empty());
}

void Kubernetes::add_node(NodePtr node) {
  const std::string name = node->name.str();
  nodes_.put(name, std::move(node), world_.clock.now());
  wake_scheduler();
}

void Kubernetes::edit_node(const Symbol& name, const std::function<void(Node&)>& change) {
  nodes_.edit(name.str(), world_.clock.now(), change);
  wake_scheduler();
}

Fault Kubernetes::serve(const std::function<void()>& call) {
  call();
  return {};
}

void Kubernetes::apply(const NodeEdit& edit) {
  edit_node(edit.node, [&](Node& node) {
    if (edit.unless_deleting && is_being_deleted(node)) return;
    for (const TaintChange& change : edit.taints) {
      std::erase_if(node.taints, [&](const Taint& taint) { return taint.key == change.key; });
      if (change.since) node.taints.push_back(*change.taint());
    }
    if (edit.closed) world_.trace("{} {}", *edit.closed ? "close" : "open", node.name);
    node.closed = edit.closed.value_or(node.closed);
    for (const auto& [key, value] : edit.labels) {
      node.labels.erase(key);
      if (value) node.labels[key] = *value;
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
      [](const DismissRunner&) {}, [](const SetRunResources&) {}, [&](const Eviction& eviction) { evict(eviction); },
      [](const DeleteOldLease&) {}, [](const ExplainHold&) {},
      [&](const SetProtection& set) {
        pods_.edit(set.pod.name.str(), world_.clock.now(), [&](Pod& pod) { protect(pod, set.on); });
      },
      [&](const WriteOffer& offered) { webhook_.receive(offered); },
      [&](const ProfileWrite& stored) { profiles_.put(stored.key.object_name(), stored.profile, world_.clock.now()); });
}

void Kubernetes::apply(const LetIn& edit) {
  const std::string name = edit.pod.name.str();
  const PodPtr found = pods_.find(name);
  if (!found || !found->node.empty()) return;
  pods_.edit(name, world_.clock.now(), [&](Pod& pod) {
    if (std::exchange(pod.has_run_gate, false)) pod.scheduling = Scheduling::Untried;
    if (!edit.node.empty() && pod.let_in_to != kEveryNode) pod.let_in_to = edit.node;
    if (nominates(edit, *found)) pod.nominated_node = edit.node;
  });
  world_.trace("let {} into {}", name, edit.node.empty() ? "any open node" : edit.node.str());
  wake_scheduler();
}

void Kubernetes::apply(const CreatePlaceholder& creation) {
  if (pods_.find(creation.name.str())) return;
  create(make_placeholder(creation, world_.clock.now()), {});
}

void Kubernetes::apply(const DeletePlaceholder& deletion) {
  const PodPtr pod = pods_.find(deletion.pod.name.str());
  if (!pod || pod->uid != deletion.pod.uid) return;
  erase(pod->name.str());
}

void Kubernetes::answer_placeholder(const Pod& placeholder, const Symbol& refusal) {
  const NeighbourEvent event{placeholder.uid, world_.clock.now(), refusal};
  neighbour_events_.put(placeholder.name.str(), std::make_shared<const NeighbourEvent>(event), event.time);
}

void Kubernetes::release_runs() {
  world_.trace("the webhook releases every run");
  for (const NodePtr& node : nodes_.list()) edit_node(node->name, [](Node& each) { each.closed = false; });
  for (const PodPtr& pod : pods_.list()) {
    if (pod->has_run_gate) apply(LetIn{PodRef::of(*pod)});
    if (pod->is_our_placeholder()) erase(pod->name.str());
  }
}

void Kubernetes::announce(const LoopEvent& news) {
  world_.clock.after(world_.lags.watch_lag, [this, news] { on_news(news); });
}

void Kubernetes::remove_node(const Symbol& name, std::optional<Time> /*ordered*/) {
  nodes_.put(name.str(), nullptr, world_.clock.now());
  for (const PodPtr& pod : pods_on(name)) remove(pod->name.str());
}

void Kubernetes::create(PodPtr pod, PodOwner owner) {
  pod = admit(pod);
  records_.emplace(pod->name.str(), PodRecord{std::move(owner), webhook_.preferences_of(*pod)});
  pods_.put(pod->name.str(), pod, world_.clock.now());
  world_.trace("{} is made, with {} cpu at priority {}", pod->name, pod->spec->request.cpu.decimal(),
               pod->spec->priority);
  if (!pod->node.empty()) return admit_on_node(pod);
  if (pod->has_run_gate) announce(event::PodHeld{});
  queue_.push_back(pod->name.str());
  wake_scheduler();
}

void Kubernetes::admit_on_node(const PodPtr& pod) {
  const std::string name = pod->name.str();
  const NodePtr node = nodes_.find(pod->node.str());
  Resources requested;
  for (const PodPtr& each : pods_on(pod->node)) requested += each->spec->request;
  if (node && fits_in(requested, node->allocatable)) {
    records_.at(name).chosen = pod->node;
    return bind(name, pod->node);
  }
  ++world_.result.jobs_refused;
  for (const PodPtr& each : pods_on(pod->node))
    world_.trace("{} has {}, with {}", pod->node, each->name, describe(each->spec->request));
  on_refused_by_kubelet(*pod);
  refused_.push_back(pod);
  world_.clock.after(3 * world_.scenario.policy.scan_interval, [this] { refused_.erase(refused_.begin()); });
  remove(name);
}

void Kubernetes::finish(const std::string& pod) {
  if (pods_.find(pod)) erase(pod);
}

bool Kubernetes::evict(const Eviction& eviction) {
  const std::string name = eviction.pod->name.str();
  const Duration grace = eviction.grace;
  const PodPtr pod = pods_.find(name);
  if (!pod || pod->uid != eviction.pod->uid || pod->terminating()) return true;
  if (eviction.only_if_never_started && !pod->never_started) return true;
  const auto budget = budgets_.find(owner_of(*pod).str());
  if (budget && budget->disruptions_allowed <= 0) return false;

  ++world_.result.evictions;
  pods_.edit(name, world_.clock.now(), [&](Pod& each) { each.deletion_deadline = world_.clock.now() + grace; });
  update_budgets();
  disrupt(name);
  world_.clock.after(world_.chance.up_to(grace), [this, name] { finish(name); });
  return true;
}

void Kubernetes::remove(const std::string& pod) {
  disrupt(pod);
  erase(pod);
}

void Kubernetes::disrupt(const std::string& pod) {
  std::exchange(records_.at(pod).owner.disrupted, [] {})();
}

void Kubernetes::erase(const std::string& pod) {
  world_.trace("{} is gone", pod);
  pods_.put(pod, nullptr, world_.clock.now());
  if (neighbour_events_.find(pod)) neighbour_events_.put(pod, nullptr, world_.clock.now());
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

Objects Kubernetes::watched(Duration max_lag) {
  const auto seen = [&] { return world_.clock.now() - world_.chance.up_to(max_lag); };
  Objects objects{.nodes = nodes_.watched(seen()),
                  .pods = pods_.watched(seen()),
                  .failed_pods = refused_,
                  .namespaces = namespaces_.watched(seen()),
                  .budgets = budgets_.watched(seen()),
                  .workloads = workloads_,
                  .profiles = profiles_.watched(seen()),
                  .pipeline_runs = pipeline_runs_.watched(seen())};
  if (world_.scenario.has_neighbour) objects.neighbour_events = neighbour_events_.watched(seen());
  return objects;
}

}  // namespace stepdown::simulation
