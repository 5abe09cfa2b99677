#include "io/codec/slips.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace stepdown {

std::vector<std::string> dump_slips(const Objects& objects) {
  std::vector<std::string> slips;
  if (!objects.nodes.empty() && objects.pods.empty()) {
    slips.emplace_back(
        "the files have nodes but no pods, so every node looks empty; save them with kubectl get pods -A");
  }
  std::set<Symbol> names;
  for (const NodePtr& node : objects.nodes) names.insert(node->name);
  const auto is_stray = [&](const auto& pod) {
    return !pod->node.empty() && !pod->finished() && !names.contains(pod->node);
  };
  if (const auto stray = std::ranges::find_if(objects.pods, is_stray); stray != objects.pods.end()) {
    slips.push_back(fmt::format("pods on nodes that are not in the files are left out: {} in all, such as {} on {}",
                                std::ranges::count_if(objects.pods, is_stray), (*stray)->key(), (*stray)->node));
  }
  const auto lacks_status = [](const NodePtr& node) { return node->allocatable == Resources{}; };
  if (!objects.nodes.empty() && std::ranges::all_of(objects.nodes, lacks_status)) {
    slips.emplace_back("no node in the files has a status.allocatable, so no pod fits any; was the status stripped?");
  }
  return slips;
}

}  // namespace stepdown
