#include "core/scaledown/stuck_tasks.hpp"

#include <unordered_set>

#include "core/scaledown/hypothetical_pods.hpp"

namespace stepdown {

std::vector<const Pod*> stuck_tasks_by_node(std::span<const Pod* const> waiting, std::span<const NodeId> nodes,
                                            Ledger& ledger) {
  std::vector<const Pod*> stuck(nodes.size());
  HypotheticalPods copies;
  std::unordered_set<Shared<PodSpec>> tried;
  for (const Pod* task : waiting) {
    // Only these two say which nodes suit it, and the tasks of one pipeline have them in common.
    Pod like = *copies.unpinned(*task);
    like.spec = Shared{PodSpec{.request = like.spec->request, .node_rules = like.spec->node_rules}};
    const bool is_new = tried.insert(like.spec).second;
    if (!is_new) continue;
    const Fitter fitter = ledger.fitter(like);
    for (std::size_t at = 0; at < nodes.size(); ++at) {
      if (stuck[at] == nullptr && fitter.suits(nodes[at])) stuck[at] = task;
    }
  }
  return stuck;
}

}  // namespace stepdown
