#include "core/scaledown/stuck_tasks.hpp"

#include <unordered_set>

#include "core/demand/hypothetical_pods.hpp"

namespace stepdown {

std::vector<const Pod*> stuck_tasks_by_node(std::span<const Pod* const> waiting, std::span<const NodeId> nodes,
                                            Ledger& ledger) {
  std::vector<const Pod*> stuck(nodes.size());

  std::unordered_set<Shared<PodSpec>> tried;
  for (const Pod* task : waiting) {
    // The tasks of one pipeline mostly have their size and their choice of nodes in common.
    const PodPtr like = next_build_like(*task);
    const bool is_new = tried.insert(like->spec).second;
    if (!is_new) continue;
    const Fitter fitter = ledger.fitter(*like);
    for (std::size_t at = 0; at < nodes.size(); ++at) {
      if (stuck[at] == nullptr && fitter.suits(nodes[at])) stuck[at] = task;
    }
  }
  return stuck;
}

}  // namespace stepdown
