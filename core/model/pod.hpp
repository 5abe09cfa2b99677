#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/containers.hpp"
#include "core/model/demand.hpp"
#include "core/model/holding.hpp"
#include "core/model/immutable_string.hpp"
#include "core/model/neighbour.hpp"
#include "core/model/placement.hpp"
#include "core/model/resources.hpp"
#include "core/model/time.hpp"
#include "core/model/work.hpp"

namespace stepdown {

// What the scheduler reads. A workload's replicas share one, and so do builds of the same size.
struct PodSpec {
  Resources request;
  Shared<NodeRules> node_rules;
  std::vector<HostPort> host_ports;
  std::vector<PodAffinityTerm> affinity;  // matchLabelKeys are merged into the selectors, here and below
  std::vector<PodAffinityTerm> anti_affinity;
  std::vector<SpreadConstraint> spread;
  std::vector<ClaimRef> claims;
  std::vector<InlineDisk> disks;
  std::int32_t priority = 0;
  bool never_preempts = false;
  Symbol scheduler;   // empty: the default one
  Symbol unmodelled;  // what keeps us from predicting where it fits, if anything: "resource claims"
  Symbol node_group;  // the only one that will do; no real pod can say that
  bool operator==(const PodSpec&) const = default;
};

struct Owner {
  Symbol kind;
  Symbol name;  // empty where it serves one run, such as a TaskRun
  Symbol uid;   // only of a runner
  bool operator==(const Owner&) const = default;
};

enum class SafeToEvict : std::uint8_t { Unset, Yes, No, OnCompletion };

// A term of a preferred node affinity.
struct NodePreference {
  std::int32_t weight = 0;
  NodeSelectorTerm term;

  bool operator==(const NodePreference&) const = default;
};

// What is read only of a pod that may lead a run.
struct AnchorTraits {
  StatedDemand stated;
  std::vector<NodePreference> preferences;
  Symbol priority_class;
  Symbol default_sizing;                // kDefaultSizingAnnotation
  bool requests_run_resources = false;  // release 0.2.0 booked for it; `stated` has what it booked

  bool operator==(const AnchorTraits&) const = default;
};

// What the autoscaler reads besides. Shared like the spec.
struct PodTraits {
  std::optional<Owner> controller;
  bool runs_to_completion = false;
  bool mirror = false;
  bool daemon = false;
  SafeToEvict safe_to_evict = SafeToEvict::Unset;
  std::optional<bool> evict_daemon;        // overrides the DaemonSet eviction flags
  std::optional<Duration> do_not_disrupt;  // from the pod's start; Duration::max() for good
  Symbol local_volume;                     // the first whose data an eviction would lose, if any
  Duration grace_period = 30s;
  Duration scale_up_delay{};
  bool undecodable = false;  // only its name and node are known
  Quantity cpu_given_back;   // by sizing, of its author's request; negative where that rose
  Quantity memory_given_back;
  Shared<AuthoredPod> authored;    // empty unless it names a job
  bool starts_containers = false;  // as Docker in Docker does; its metrics may leave those out
  Symbol headroom;                 // the one whose room it holds, if it is no real pod
  bool booked_room = false;        // it is no real pod, and holds what a run has booked and does not use
  Symbol gang;                     // the pods that its scheduler places all together or not at all
  Shared<AnchorTraits> anchor;
  Protection protection = Protection::NotOurs;
  Symbol placeholder_shape;  // kPlaceholderLabel

  bool operator==(const PodTraits&) const = default;
};

enum class Phase : std::uint8_t { Pending, Running, Finished };

// What has gone wrong with a pod. A container can be killed for memory while the pod runs on. `Evicted` is for memory.
enum class Failure : std::uint8_t { None, Error, OomKilled, Evicted, EvictedForOtherResource };

// The scheduler's last word on an unbound pod. A held pod has our gate alone, and a gated one has someone else's
// or waits in its scheduler's queue for quota.
enum class Scheduling : std::uint8_t { Untried, Unschedulable, Gated, Held };

struct Pod {
  Symbol ns;
  ImmutableString name;
  ImmutableString uid;
  Shared<Labels> labels;
  Shared<PodSpec> spec;
  Shared<PodTraits> traits;
  Shared<Work> work;
  Symbol node;
  Time created;
  std::optional<Time> started;
  std::optional<Time> deletion_deadline;
  Time work_ended;  // of the containers that are no sidecars; the epoch until then
  Phase phase = Phase::Pending;
  Scheduling scheduling = Scheduling::Untried;
  bool never_started = false;  // its kubelet reports that no container has run yet, init ones included
  bool lacks_sandbox = false;  // and it has yet to get its volumes and its network
  bool has_run_gate = false;
  Failure failure = Failure::None;
  // These come last, since judging nodes does not read them.
  Ties ties;
  Symbol nominated_node;
  Symbol let_in_to;  // the value of the last closed taint that it tolerates by name, or kEveryNode

  [[nodiscard]] std::string key() const { return (ns.str() + "/").append(name.view()); }
  [[nodiscard]] bool finished() const { return phase == Phase::Finished; }
  [[nodiscard]] bool has_only_sidecars_left() const { return work_ended != Time{} && !finished(); }
  [[nodiscard]] bool terminating() const { return deletion_deadline.has_value(); }
  [[nodiscard]] bool is_our_placeholder() const { return !traits->placeholder_shape.empty(); }
  // Waits for a node. A placeholder of ours only asks for one.
  [[nodiscard]] bool pending() const { return node.empty() && !finished() && !terminating() && !is_our_placeholder(); }
  [[nodiscard]] Time running_since() const { return started.value_or(created); }
  bool operator==(const Pod&) const = default;
};

using PodPtr = std::shared_ptr<const Pod>;

[[nodiscard]] inline std::string job_in_words(const Pod& pod) { return job_in_words(*pod.work, pod.ties.run); }

// Work that an eviction would lose, and that leaves by itself.
[[nodiscard]] inline bool is_build(const Pod& pod) {
  const PodTraits& traits = *pod.traits;
  if (pod.finished() || pod.has_only_sidecars_left() || traits.mirror || traits.safe_to_evict == SafeToEvict::Yes)
    return false;
  if (traits.safe_to_evict == SafeToEvict::OnCompletion) return true;
  // An engine knows better than restartPolicy: a runner may restart, and ARC's listener does not.
  return pod.work->role == Role::None ? traits.runs_to_completion : pod.work->role != Role::Service;
}

// Whether the pod is there because its node is: a daemon, a static pod, or one that the Node owns.
[[nodiscard]] inline bool comes_with_node(const Pod& pod) {
  static const Symbol node = "Node";
  const PodTraits& traits = *pod.traits;
  return traits.daemon || traits.mirror || (traits.controller && traits.controller->kind == node);
}

[[nodiscard]] inline bool is_headroom(const Pod& pod) { return !pod.traits->headroom.empty(); }

// Whether placing another pod can make a node fit this one that did not before.
[[nodiscard]] inline bool depends_on_others(const Pod& pod) {
  return !pod.spec->affinity.empty() || !pod.spec->spread.empty();
}

}  // namespace stepdown
