#include "core/loop/daemons_share.hpp"

#include "core/scaleup/new_nodes.hpp"

namespace stepdown {

namespace {

Quantity per_core(Quantity left, const Node& node) {
  return Quantity::millis(left.to_millis() * 1000 / std::max<std::int64_t>(node.capacity.cpu.to_millis(), 1));
}

}  // namespace

Quantity cpu_left_per_core(const Ledger& ledger, std::span<const NodeTemplate> templates, const ClusterState& cluster,
                           const ClusterPolicy& policy) {
  struct NodesOfOneSize {
    NodeId oldest = 0;  // which has had the time to start all its daemons
    std::vector<NodeId> nodes;
  };
  std::map<Quantity, NodesOfOneSize> sizes;
  for (NodeId id = 0; id < ledger.size(); ++id) {
    const Node& node = ledger.node(id);
    if (!ledger.present(id) || !node.ready || !cluster.manages(node, policy)) continue;
    NodesOfOneSize& size = sizes.try_emplace(node.capacity.cpu, NodesOfOneSize{id}).first->second;
    size.nodes.push_back(id);
    if (node.created < ledger.node(size.oldest).created) size.oldest = id;
  }
  if (sizes.empty()) {
    Quantity most;
    for (const NodeTemplate& each : templates) most = std::max(most, per_core(each.free_room().cpu, *each.node));
    return most;
  }
  const auto runs_builds = [&](NodeId node) {
    return std::ranges::any_of(ledger.unsorted_pods_on(node), [](const Pod* pod) { return is_build(*pod); });
  };
  // The size whose nodes with builds have the most cores, and then that whose nodes have.
  NodeId id = sizes.begin()->second.oldest;
  std::pair<Quantity, Quantity> most_cores;
  for (const auto& [cores, size] : sizes) {
    if (sizes.size() == 1) break;  // which spares reading the pods
    const std::pair weight{cores * std::ranges::count_if(size.nodes, runs_builds), cores * std::ssize(size.nodes)};
    if (weight > most_cores) std::tie(most_cores, id) = std::pair{weight, size.oldest};
  }
  Quantity left = ledger.node(id).allocatable.cpu;
  for (const Pod* pod : ledger.unsorted_pods_on(id)) {
    if (comes_with_node(*pod)) left -= pod->spec->request.cpu;
  }
  return per_core(left, ledger.node(id));
}

}  // namespace stepdown
