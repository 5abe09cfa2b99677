#include "core/profiles/live_runs.hpp"

#include <utility>

#include <boost/unordered/unordered_flat_map.hpp>

namespace stepdown {

std::vector<LiveRun> find_live_runs(const All<Pod>& pods) {
  std::vector<std::size_t> anchors;
  std::vector<const Pod*> followers;
  for (std::size_t position = 0; position < pods.size(); ++position) {
    const Pod& pod = *pods[position];
    if (pod.finished()) continue;
    if (pod.work->role == Role::Anchor) anchors.push_back(position);
    if (pod.work->role == Role::Follower) followers.push_back(&pod);
  }

  const auto tie_of = [](const Pod& pod) { return std::pair{pod.ns.address(), pod.work->anchor.address()}; };
  boost::unordered_flat_map<std::pair<const void*, const void*>, LiveRun*> by_tie(anchors.size());
  std::vector<LiveRun> runs;
  runs.reserve(anchors.size());
  for (const std::size_t position : anchors) {
    LiveRun& run = runs.emplace_back(LiveRun{pods[position].get(), position});
    if (run.anchor->work->anchor.empty()) continue;
    const auto [known, is_new] = by_tie.try_emplace(tie_of(*run.anchor), &run);
    if (!is_new && run.anchor->name < known->second->anchor->name) known->second = &run;
  }
  for (const Pod* follower : followers) {
    const auto found = by_tie.find(tie_of(*follower));
    if (found == by_tie.end()) continue;
    LiveRun& run = *found->second;
    const Compute request = Compute::of(follower->spec->request);
    ++run.followers;
    run.demand = {run.demand.largest.at_least(request), run.demand.peak + request};
    if (follower->node == run.anchor->node) run.beside += request;
  }
  return runs;
}

}  // namespace stepdown
