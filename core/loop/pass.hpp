#pragma once

// One pass of the controller: every decision, in both directions, as a value.

#include <optional>
#include <vector>

#include "core/cluster/cleanup.hpp"
#include "core/cluster/state.hpp"
#include "core/headroom/headroom.hpp"
#include "core/loop/writes.hpp"
#include "core/profiles/learner.hpp"
#include "core/runs/memory.hpp"
#include "core/runs/plan.hpp"
#include "core/scaledown/forced_departures.hpp"
#include "core/scaledown/memory.hpp"
#include "core/scaledown/replacement_policy.hpp"
#include "core/scaledown/steering.hpp"
#include "core/scaleup/memory.hpp"
#include "core/scaleup/plan.hpp"
#include "core/scaleup/policy.hpp"
#include "core/scaleup/unused_room.hpp"
#include "core/waiting/wait.hpp"

namespace stepdown {

struct Policy {
  Symbol home_namespace = "kube-system";  // where the pause annotation is looked for
  Duration scan_interval = 10s;
  bool frequent_loops = true;  // a pod that may need a new node brings the next pass forward
  bool real_cloud = true;
  bool book_runs = false;
  bool pack_builds = true;
  bool store_profiles = true;    // even if we only observe, since the webhook reads them
  Duration max_view_age = 3min;  // derived: see margins.hpp
  ClusterPolicy cluster;
  ScaleUpPolicy up;
  ScaleDownPolicy down;
  ReplacementPolicy replace;
  HeadroomPolicy headroom;
};

struct Snapshot {
  Objects objects;
  std::shared_ptr<const CloudView> cloud;  // null without a provider
};

struct Memory {
  ClusterMemory cluster;
  ScaleUpMemory up;
  ScaleDownMemory down;
  Learner learner;
  RunsMemory runs;
  UnusedRoom unused_room;
  Quantity cpu_per_core;  // for the offer
  bool protection_refused = false;
};

// Why no node is removed or steered from, whatever the verdicts say.
enum class HaltReason : std::uint8_t { Disabled, Paused, ClusterUnhealthy, StaleCloudView, RunsNotHeld };

[[nodiscard]] std::string_view name_of(HaltReason halt);
[[nodiscard]] std::string_view sentence(HaltReason halt);

// Points into its Snapshot.
struct Plan {
  Time time;
  All<Pod> pending_pods;
  ClusterState cluster;
  RunsPlan runs;
  std::vector<ForcedDeparture> forced_departures;
  std::optional<HaltReason> halt;
  std::vector<NodeVerdict> nodes;  // in name order
  ScaleUpPlan scale_up;
  std::vector<Headroom> headroom;  // in name order
  std::vector<Wait> waits;
  std::vector<const Pod*> newly_bound_builds;  // since the last pass
  std::optional<Time> cooldown;                // the end of one that holds every group

  Cleanup cleanup;
  std::map<Symbol, std::string> found_work;  // on the nodes that are being removed, since they were judged
  bool has_news_for_runs = false;            // scale-up has found no node for a pod that waits
  bool may_clean_up = false;                 // unlike a node's removal, that goes on with --scale-down-enabled off

  // What to do, besides the scale-up's commands.
  std::vector<RemovalOrder> removals;
  std::vector<Retaint> retaints;
  std::vector<DismissRunner> dismissals;
  std::vector<Eviction> evictions;
  std::vector<SetProtection> protection;
  std::optional<WriteOffer> offer;
  std::vector<ExplainHold> explanations;
  MigrationEnd migration;
  std::vector<ProfileWrite> profiles;

  // Why this removal must stop, though it has begun.
  [[nodiscard]] Fault objection_to(const RemovalOrder& order) const;
  // In the order to make them.
  [[nodiscard]] std::vector<ClusterWrite> writes() const;
};

// Equal inputs give equal plans. The memory gains what the pass saw, and nothing of what it means to do.
[[nodiscard]] Plan plan_pass(const Snapshot& snapshot, Memory& memory, const Policy& policy, Time now);

// The part of a pass that places runs, for the moments between passes. `last` is the plan of the last whole one.
[[nodiscard]] RunsPlan look_at_runs(const Objects& objects, const Plan& last, Memory& memory, const Policy& policy,
                                    Time now);

[[nodiscard]] RunsPolicy runs_policy(const Policy& policy);

// For a controller that acts: the plan is being carried out, and these are the answers.
void commit(const Plan& plan, Memory& memory);
void record_result(const RemovalOrder& order, const RemovalResult& result, Memory& memory, const Policy& policy,
                   Time now);
// Returns whether a failure is news, and not one more of a streak.
bool record_write(const ClusterWrite& write, CallResult result, Memory& memory, Time now);

}  // namespace stepdown
