#include "core/scaledown/pipelines.hpp"

namespace stepdown {

bool follows_assistant(const Pod& pod) { return pod.work->anchor_term.has_value(); }

Pod& HypotheticalPods::copy_unpinned(const Pod& pod) {
  PodSpec spec = *pod.spec;
  std::erase(spec.affinity, pod.work->anchor_term);
  Pod& copy = pods_.emplace_back(pod);
  copy.spec = Shared{std::move(spec)};
  return copy;
}

const Pod* HypotheticalPods::unpinned(const Pod& build) {
  return follows_assistant(build) ? &copy_unpinned(build) : &build;
}

std::vector<const Pod*> HypotheticalPods::next_tasks(std::span<const Pod* const> builds,
                                                     std::span<const Pod* const> waiting) {
  std::vector<const Pod*> tasks;
  const auto add_like = [&](const Pod& task) {
    Pod& next = copy_unpinned(task);
    next.node = {};
    tasks.push_back(&next);
  };
  for (const Pod* pod : waiting) add_like(*pod);
  for (const Pod* build : builds) {
    if (follows_assistant(*build)) add_like(*build);
  }
  return tasks;
}

}  // namespace stepdown
