#include "core/fit/identity.hpp"
#include "core/model/sort.hpp"
#include "simulation/kubernetes.hpp"
#include "simulation/scheduler.hpp"

namespace stepdown::simulation {

void Kubernetes::wake_scheduler() {
  if (queue_.empty() || std::exchange(scheduler_woken_, true)) return;
  announce(event::ClusterChanged{});
  world_.clock.after(500ms, [this] { schedule(); });
}

void Kubernetes::schedule() {
  scheduler_woken_ = false;
  if (std::ranges::all_of(queue_, [&](const std::string& name) { return pods_.find(name)->has_run_gate; })) return;
  std::vector<std::string> queue = std::exchange(queue_, {});
  sort_by(queue, [&](const std::string& name) { return -std::int64_t{pods_.find(name)->spec->priority}; });
  const std::int32_t highest_priority = pods_.find(queue.front())->spec->priority;

  std::vector<Host> hosts;
  hosts.reserve(nodes_.all().size());
  for (const auto& [name, node] : nodes_.all()) hosts.push_back({node.get()});
  ByIdentity<std::span<Host>> by_name(hosts.size());  // empty for a node that is not there
  for (Host& host : hosts) by_name[identity(host.node->name)] = {&host, 1};
  for (const auto& [name, pod] : pods_.all()) {
    for (Host& host : by_name[identity(pod->node.empty() ? records_.at(name).chosen : pod->node)]) {
      host.used += pod->spec->request;
      if (!pod->node.empty() && pod->spec->priority < highest_priority) host.pods.push_back(pod.get());
    }
  }
  std::set<std::pair<const PodSpec*, Symbol>> refused;  // nothing is freed within a round

  std::vector<const Pod*> victims;
  for (const std::string& name : queue) {
    const PodPtr pod = pods_.find(name);
    PodRecord& record = records_.at(name);
    std::span<Host> allowed = hosts;
    if (!record.owner.follows.empty()) {
      const PodPtr leader = pods_.find(record.owner.follows);
      allowed = by_name[identity(leader ? leader->node : Symbol{})];
    }
    if (pod->has_run_gate || refused.contains({&*pod->spec, pod->let_in_to})) allowed = {};
    if (Host* host = choose_node(*pod, record.preferred, allowed, world_.scenario.scheduler_packs, world_.chance)) {
      const Node* node = host->node;
      world_.trace("the scheduler chooses {} for {}", node->name, name);
      record.chosen = node->name;
      record.chosen_at = world_.clock.now();
      host->used += pod->spec->request;
      const Duration lag = world_.chance.up_to(world_.lags.bind_lag);
      if (lag > kMaxSilentBinding)
        pods_.edit(name, record.chosen_at, [&](Pod& each) { each.nominated_node = node->name; });
      world_.clock.after(lag, [this, name, to = node->name] { bind(name, to); });
      continue;
    }
    queue_.push_back(name);
    if (pod->has_run_gate) continue;
    refused.insert({&*pod->spec, pod->let_in_to});
    on_refused_by_scheduler(*pod);
    if (victims.empty()) {
      victims = choose_victims(*pod, allowed);
      // Its nomination keeps the pods behind it in the queue out of that room.
      if (!victims.empty()) by_name[identity(victims.front()->node)].front().used += pod->spec->request;
    }
    if (pod->scheduling == Scheduling::Unschedulable && pod->nominated_node.empty()) continue;
    pods_.edit(name, world_.clock.now(), [](Pod& each) {
      each.scheduling = Scheduling::Unschedulable;
      each.nominated_node = {};
    });
    if (!pod->is_our_placeholder())
      announce(must_join_anchor(*pod) ? LoopEvent{event::FollowerUnschedulable{}} : event::PodUnschedulable{});
  }
  if (!victims.empty()) preempt(victims);
}

void Kubernetes::preempt(std::span<const Pod* const> victims) {
  for (const Pod* victim : victims) {
    const std::string name = victim->name.str();

    ++world_.result.preemptions;
    remove(name);
  }
}

void Kubernetes::bind(const std::string& name, const Symbol& node) {
  // A placeholder's name is used again.
  if (!records_.contains(name) || records_.at(name).chosen != node || pods_.find(name)->never_started) return;
  const Time now = world_.clock.now();
  if (!nodes_.find(node.str())) {
    pods_.edit(name, now, [](Pod& pod) { pod.nominated_node = {}; });
    records_.at(name).chosen = {};
    queue_.push_back(name);
    return wake_scheduler();
  }
  pods_.edit(name, now, [&](Pod& pod) {
    pod.node = node;
    pod.nominated_node = {};
    pod.never_started = pod.lacks_sandbox = true;
    pod.scheduling = Scheduling::Untried;
    pod.started = now;
  });
  world_.trace("{} is bound to {}", name, node);
  used_.insert(node);
  update_budgets();
  wake_scheduler();
  start(name);
}

void Kubernetes::start(const std::string& name) {
  pods_.edit(name, world_.clock.now(), [](Pod& pod) {
    pod.phase = Phase::Running;
    pod.never_started = pod.lacks_sandbox = false;
  });
  records_.at(name).started_at = world_.clock.now();
  records_.at(name).owner.started();
}

}  // namespace stepdown::simulation
