#pragma once

// What runs of a kind have been seen to demand. A follower that no node could hold teaches nothing.

#include "core/profiles/store.hpp"
#include "core/runs/node_sizes.hpp"

namespace stepdown {

struct LearnedDemand {
  Demand demand;
  Resources beside_largest;  // the most that a run requested on top of its largest follower
  int ended_runs = 0;
};

// The most of each recent run that these nodes could hold.
[[nodiscard]] LearnedDemand learned_demand(const Profile& profile, const SizesForRun& sizes);

// Records at once what the runs demand beyond their profiles, since the next anchor may come at any moment.
void learn_from_live_runs(std::span<const Run* const> runs, ProfileStore& profiles, Time now);

// A kubelet refuses a follower so quickly that no look may ever see it.
void learn_from_refused_followers(const All<Pod>& failed_pods, NodeSizes& sizes, ProfileStore& profiles,
                                  RunsMemory& memory, Time now);

// Records the runs that have ended, and forgets them.
void learn_from_ended_runs(ProfileStore& profiles, RunsMemory& memory, Duration scan_interval, Time now);

}  // namespace stepdown
