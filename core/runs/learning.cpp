#include "core/runs/learning.hpp"

#include "core/fit/identity.hpp"

namespace stepdown {
namespace {

void record_so_far(const ProfileKey& kind, const Demand& demand, ProfileStore& profiles, Time now) {
  const Profile* known = profiles.find(kind);
  const auto covers_it = [&](const RunRecord& run) { return run.demand.covers(demand); };
  if (known != nullptr && std::ranges::any_of(known->runs, covers_it)) return;
  Profile* profile = profiles.edit(kind, now);
  if (profile == nullptr) return;
  if (profile->runs.empty() || profile->runs.back().ended) append_record(profile->runs, {}, kMaxRunRecords);
  profile->runs.back().demand = profile->runs.back().demand.at_least(demand);
}

void record_ended(const RunMemory& run, ProfileStore& profiles, Time now) {
  const bool made_no_pod = run.teaches_zero && run.started && !run.had_follower && !run.known_idle;
  if (!run.kind || (*run.demand == Demand{} && !made_no_pod)) return;
  if (Profile* profile = profiles.edit(*run.kind, now))
    append_record(profile->runs, {*run.demand, true}, kMaxRunRecords);
}

}  // namespace

LearnedDemand learned_demand(const Profile& profile, const SizesForRun& sizes) {
  LearnedDemand learned;
  for (const auto& [demand, ended] : profile.runs) {
    if (!sizes.can_hold(demand.largest)) continue;
    learned.demand = learned.demand.at_least(demand);
    learned.beside_largest = max_of(learned.beside_largest, demand.peak - demand.largest);
    learned.ended_runs += ended ? 1 : 0;
  }
  return learned;
}

void learn_from_live_runs(std::span<const Run* const> runs, ProfileStore& profiles, Time now) {
  std::map<ProfileKey, Demand> by_kind;
  for (const Run* run : runs) {
    RunMemory& seen = *run->memory;
    if (seen.demand->covers(*seen.live)) continue;
    seen.demand = Shared{seen.demand->at_least(*seen.live)};
    if (seen.kind) by_kind[*seen.kind] = by_kind[*seen.kind].at_least(*seen.demand);
  }
  for (const auto& [kind, demand] : by_kind) record_so_far(kind, demand, profiles, now);
}

void learn_from_refused_followers(const All<Pod>& failed_pods, NodeSizes& sizes, ProfileStore& profiles,
                                  RunsMemory& memory, Time now) {
  ByIdentities<2, const Pod*> by_tie;
  for (const PodPtr& pod : failed_pods) {
    if (pod->work->role == Role::Follower) by_tie[{identity(pod->ns), identity(pod->ties.anchor)}] = pod.get();
  }
  if (by_tie.empty()) return;
  std::map<ProfileKey, Demand> by_kind;
  for (RunMemory& run : std::views::values(memory.runs)) {
    const Pod* const* failed = find_in(by_tie, std::array{identity(run.anchor->ns), identity(run.anchor->ties.anchor)});
    if (failed == nullptr) continue;
    run.had_follower = true;
    const Resources& request = (*failed)->spec->request;
    if (!sizes.of(*run.anchor).can_hold(request)) continue;
    run.demand = Shared{run.demand->at_least({request, request})};
    if (run.kind) by_kind[*run.kind] = by_kind[*run.kind].at_least(*run.demand);
  }
  for (const auto& [kind, demand] : by_kind) record_so_far(kind, demand, profiles, now);
}

void learn_from_ended_runs(ProfileStore& profiles, RunsMemory& memory, Duration scan_interval, Time now) {
  std::map<std::pair<Time, ImmutableString>, const RunMemory*> ended;
  for (const auto& [uid, run] : memory.runs) {
    // The news of a refused follower comes with the next pass.
    if (now - run.last_seen > 2 * scan_interval) ended[{run.last_seen, uid}] = &run;
  }
  for (const auto& [when, run] : ended) {
    record_ended(*run, profiles, now);
    memory.runs.erase(when.second);
  }
}

}  // namespace stepdown
