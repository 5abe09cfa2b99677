#pragma once

// The calls by which runs are placed.

#include <variant>

#include "core/cluster/node_edit.hpp"
#include "core/model/pod.hpp"
#include "core/scaledown/removal.hpp"

namespace stepdown {

// The uid keeps a call from reaching a successor of the same name, such as an assistant that was made again.
struct PodRef {
  Symbol ns;
  ImmutableString name;
  ImmutableString uid;

  [[nodiscard]] static PodRef of(const Pod& pod) { return {pod.ns, pod.name, pod.uid}; }
  bool operator==(const PodRef&) const = default;
};

// Lifts our gate if the pod has it, and lets the pod into a closed node. A pod that has a node is left alone.
struct LetIn {
  PodRef pod;
  Symbol node;            // or kEveryNode; with none, the gate is lifted and nothing else changes
  bool nominate = false;  // has the scheduler try that node first. A pin could not be undone, and would preempt.

  bool operator==(const LetIn&) const = default;
};

// See migration.hpp.
struct SetRunResources {
  Symbol node;
  RunResources amount = RunResources::None;

  bool operator==(const SetRunResources&) const = default;
};

using RunCall = std::variant<NodeEdit, LetIn, Eviction, SetRunResources>;

// Says why a run is held in its anchor's PodScheduled condition, which Tekton and `kubectl describe` show.
struct ExplainHold {
  PodRef pod;
  std::string message;

  bool operator==(const ExplainHold&) const = default;
};

enum class CallResult : std::uint8_t {
  Done,
  Failed,   // it may have taken effect, and may work next time
  Refused,  // by a policy, or for want of a right
};

}  // namespace stepdown
