#include "core/runs/migration.hpp"

#include "core/fit/identity.hpp"

namespace stepdown {
namespace {

constexpr Duration kTimeForKubelet = 3s;
constexpr std::size_t kMaxNodesPerPass = 100;

void raise_run_resources(const Node& node, const RunsMemory& memory, RunsPlan& plan, Time now) {
  const NodeMemory* known = find_in(memory.nodes, node.name);
  if (node.run_resources == RunResources::Unlimited || memory.run_resources_refused) return;
  if (known != nullptr && (now < known->retry_at || (known->raised && now < *known->raised + kTimeForKubelet))) return;
  plan.calls.emplace_back(SetRunResources{node.name, RunResources::Unlimited});
}

}  // namespace

bool prepare_for_old_anchor(const Pod& anchor, const Node& node, Usher& usher, RunsMemory& memory, RunsPlan& plan,
                            Time now) {
  const std::optional<Time>& raised = memory.nodes[node.name].raised;
  if (node.run_resources == RunResources::Unlimited && (!raised || now >= *raised + kTimeForKubelet)) return true;
  if (memory.run_resources_refused) return !usher.have_made_again(anchor);
  raise_run_resources(node, memory, plan, now);
  plan.look_again_at(now + kTimeForKubelet / 3);
  return false;
}

void prepare_every_node(const All<Node>& nodes, const RunsMemory& memory, RunsPlan& plan, Time now) {
  for (const NodePtr& node : nodes) raise_run_resources(*node, memory, plan, now);
}

MigrationEnd plan_migration_end(const Objects& objects, const Symbol& home_namespace, RunsMemory& memory,
                                Duration scan_interval, Time now) {
  MigrationEnd end;
  for (const NodePtr& node : objects.nodes) {
    if (node->run_resources != RunResources::None && end.nodes.size() < kMaxNodesPerPass)
      end.nodes.push_back({node->name});
  }
  std::optional<Time>& unused_since = memory.run_resources_unused_since;
  if (memory.run_resources_refused || (end.nodes.empty() && !unused_since)) return {};
  const auto requests_them = [](const PodPtr& pod) {
    return pod->traits->anchor->requests_run_resources && !pod->finished();
  };
  if (!unused_since || std::ranges::any_of(objects.pods, requests_them)) unused_since = now;
  if (now - *unused_since <= offer_time(scan_interval)) return {};
  if (!end.nodes.empty()) return end;
  unused_since.reset();
  return {.lease = DeleteOldLease{home_namespace}};
}

}  // namespace stepdown
