#include "core/runs/closing.hpp"

#include "core/fit/identity.hpp"
#include "core/fit/node_rules.hpp"

namespace stepdown {
namespace {

// After this long, a cache that does not show our write shows that someone has undone it.
constexpr Duration kCacheLag = 5s;
// The DaemonSet controller needs well under a second, unless it cannot make the pod at all.
constexpr Duration kTimeForDaemons = 5s;
constexpr int kDaemonBackoffFactor = 8;

}  // namespace

bool tolerates_closed_nodes(const Pod& pod) {
  static const Taint closed{kClosedTaint, {}, Effect::NoSchedule};
  const auto tolerates_it = [](const Toleration& toleration) { return toleration.tolerates(closed); };
  return pod.let_in_to == kEveryNode || std::ranges::any_of(pod.spec->node_rules->tolerations, tolerates_it);
}

NodeCloser::NodeCloser(const Objects& objects, const Ledger& ledger, RunsMemory& memory, const RunsPolicy& policy,
                       RunsPlan& plan, Time now)
    : ledger_(ledger), memory_(memory), policy_(policy), plan_(plan), now_(now), unclosable_(ledger.size()) {
  std::erase_if(memory.nodes, [&](const auto& entry) { return !ledger.find(entry.first); });
  for (const auto& [name, known] : memory.nodes) unclosable_[ledger.find(name).value()] = now < known.unclosable_until;
  for (const auto& workload : objects.workloads) {
    if (workload->daemon_pod && !tolerates_closed_nodes(*workload->daemon_pod))
      daemons_.push_back(workload->daemon_pod.get());
  }
  for (const PodPtr& pod : objects.pods) {
    if (daemons_.empty()) break;
    if (pod->node.empty() && pod->traits->daemon) pending_daemons_.push_back(pod.get());
  }
}

// A DaemonSet that still makes no pod may never be able to, so the node opens for it ever more seldom.
bool NodeCloser::awaits_daemons(NodeId node, NodeMemory& memory) {
  if (daemons_.empty()) return false;
  const Node& host = ledger_.node(node);
  std::vector<const Pod*> made;
  std::ranges::copy_if(ledger_.unsorted_pods_on(node), std::back_inserter(made),
                       [](const Pod* pod) { return pod->traits->daemon; });
  std::ranges::copy_if(pending_daemons_, std::back_inserter(made),
                       [&](const Pod* pod) { return NodeMatcher{pod->spec->node_rules->affinity}.matches(host); });
  const std::size_t lacking = std::ranges::count_if(daemons_, [&](const Pod* daemon) {
    const auto is_its_pod = [&](const Pod* pod) {
      return pod->ns == daemon->ns && pod->traits->controller == daemon->traits->controller;
    };
    return std::ranges::none_of(made, is_its_pod) && allows(host, *daemon->spec->node_rules);
  });
  Time& until = memory.open_for_daemons_until;
  const bool lacks_another = lacking > std::exchange(memory.lacking_daemons, lacking);
  if (lacking == 0) return false;
  if (lacks_another) memory.lacking_since = now_;
  if (lacks_another || now_ >= until + kDaemonBackoffFactor * (until - memory.lacking_since))
    until = now_ + kTimeForDaemons;
  if (now_ >= until) return false;
  plan_.has_waiting_pods = true;
  plan_.look_again_at(until);
  return true;
}

void NodeCloser::ask(const Node& node, bool closed, NodeMemory& memory) {
  if (!memory.asked_closed && node.closed == closed) {
    memory.asked_closed = closed;
    memory.done = now_;
  }
  if (memory.asked_closed == closed && memory.done && (node.closed == closed || now_ < *memory.done + kCacheLag))
    return;
  memory.asked_closed = closed;
  memory.done.reset();
  if (now_ < memory.retry_at) return plan_.look_again_at(memory.retry_at);
  plan_.calls.emplace_back(NodeEdit{.node = node.name, .uid = node.uid, .closed = closed});
}

NodeCloser::State NodeCloser::set(NodeId id, bool closed) {
  const Node& node = ledger_.node(id);
  if (!closed && !node.closed && !memory_.nodes.contains(node.name)) return State::Open;
  NodeMemory& memory = memory_.nodes[node.name];
  const std::optional<Time> closing_since = std::exchange(memory.closing_since, {});
  // Our calls keep failing, or someone keeps taking the taint off.
  if (closing_since && now_ - *closing_since > policy_.provision_time)
    memory.unclosable_until = now_ + policy_.provision_time;
  unclosable_[id] = now_ < memory.unclosable_until;
  const bool wanted = closed && can_close(id);
  const bool awaits = wanted && awaits_daemons(id, memory);
  ask(node, wanted && !awaits, memory);
  if (!wanted || awaits) return awaits ? State::AwaitsDaemons : State::Open;
  plan_.closed_nodes.insert(node.name);
  if (memory.done && node.closed && now_ >= *memory.done + policy_.binding_time) return State::Closed;
  memory.closing_since = closing_since.value_or(now_);
  return State::Closing;
}

void NodeCloser::wait_for(NodeId id) {
  constexpr Duration kTimeForCache = 20ms;
  if (const std::optional<Time>& done = memory_.nodes[ledger_.node(id).name].done) {
    plan_.look_again_at(std::max(*done + policy_.binding_time, now_ + std::max(kTimeForCache, (now_ - *done) / 4)));
  }
}

}  // namespace stepdown
