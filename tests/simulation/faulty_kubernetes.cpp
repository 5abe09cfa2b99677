#include "tests/simulation/faulty_kubernetes.hpp"

#include "core/cluster/marks.hpp"

namespace stepdown::simulation {
namespace {

constexpr Duration kMaxOutage = 10min;
// For how long the pods of a ReplicaSet tolerate an unready node.
constexpr Duration kToleration = 5min;

}  // namespace

Fault FaultyKubernetes::serve(const std::function<void()>& call) {
  if (!world_.chance.happens(world_.faults.api_error)) return Kubernetes::serve(call);
  if (world_.chance.one_in(2)) call();
  return "the API server did not answer";
}

void FaultyKubernetes::remove_node(const Symbol& name, std::optional<Time> ordered) {
  dead_.erase(name);
  Kubernetes::remove_node(name, ordered);
}

void FaultyKubernetes::finish(const std::string& pod) {
  if (const PodPtr found = pods().find(pod); found && !is_dead(found->node)) Kubernetes::finish(pod);
}

void FaultyKubernetes::start(const std::string& pod) {
  if (!sick_.contains(pods().find(pod)->node)) Kubernetes::start(pod);
}

void FaultyKubernetes::release_runs() {
  last_release_ = world_.clock.now();
  Kubernetes::release_runs();
}

void FaultyKubernetes::make_sick(const Symbol& node) {
  constexpr Duration kMaxSickness = 4h;
  if (!nodes().find(node.str())) return;
  world_.trace("{} falls sick", node);
  sick_.insert(node);
  ++world_.nodes_made_sick;
  world_.clock.after(world_.chance.up_to(kMaxSickness), [this, node] {
    sick_.erase(node);
    for (const PodPtr& pod : pods_on(node)) {
      if (pod->never_started && !pod->terminating() && records().contains(pod->name.str())) start(pod->name.str());
    }
  });
}

void FaultyKubernetes::lose_node(const Symbol& name, bool for_good) {
  const auto set_ready = [this, name](bool ready) {
    edit_node(name, [&](Node& node) {
      node.ready = ready;
      node.ready_changed = world_.clock.now() + world_.faults.kubelet_clock_error;
      std::erase(node.taints, kNotReady);
      if (!ready) node.taints.push_back(kNotReady);
    });
  };
  world_.trace("{} stops answering{}", name, for_good ? " for good" : "");
  set_ready(false);
  world_.note_cloud_fault(for_good ? world_.scenario.policy.down.unready_time : kMaxOutage);
  if (!for_good) return world_.clock.after(world_.chance.up_to(kMaxOutage), [set_ready] { set_ready(true); });
  dead_.insert(name);
  world_.clock.after(kToleration, [this, name] {
    for (const PodPtr& pod : pods_on(name)) {
      if (records().at(pod->name.str()).owner.purpose != Purpose::Service) continue;
      remove(pod->name.str());
    }
  });
}

void FaultyKubernetes::set_paused(bool paused) {
  Namespace home{.name = world_.scenario.policy.home_namespace};
  if (paused) home.annotations[kPausedAnnotation] = "true";
  put_namespace(home);
  last_release_ = world_.clock.now();
  paused_since_ = paused ? std::optional{world_.clock.now()} : std::nullopt;
}

}  // namespace stepdown::simulation
