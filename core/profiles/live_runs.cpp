#include "core/profiles/live_runs.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace stepdown {

std::vector<LiveRun> find_live_runs(const All<Pod>& pods) {
  std::vector<LiveRun> runs;
  std::vector<const Pod*> followers;
  for (std::size_t position = 0; position < pods.size(); ++position) {
    const PodPtr& pod = pods[position];
    if (pod->finished()) continue;
    if (pod->work->role == Role::Anchor) runs.push_back({.anchor = pod, .position = position});
    if (pod->work->role == Role::Follower) followers.push_back(pod.get());
  }
  std::ranges::sort(runs, {}, [](const LiveRun& run) { return std::tie(run.anchor->ns, run.anchor->name); });

  std::unordered_map<Symbol, std::unordered_map<Symbol, LiveRun*>> by_anchor;  // within each namespace
  for (LiveRun& run : runs) by_anchor[run.anchor->ns].emplace(run.anchor->work->anchor, &run);
  for (const Pod* follower : followers) {
    const auto& in_namespace = by_anchor[follower->ns];
    const auto found = in_namespace.find(follower->work->anchor);
    if (found == in_namespace.end() || found->first.empty()) continue;
    LiveRun& run = *found->second;
    const Compute request = Compute::of(follower->spec->request);
    run.followers.push_back(follower);
    run.demand = {run.demand.largest.at_least(request), run.demand.peak + request};
  }
  return runs;
}

}  // namespace stepdown
