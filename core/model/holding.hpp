#pragma once

// The gate that holds a run, and the taint that keeps its room. Decoders take both out of pods and nodes and leave a
// flag in their place, so the planners see a closed node as the controller can make it: open to any pod that fits.

#include <string_view>

#include "core/model/symbol.hpp"

namespace stepdown {

inline constexpr std::string_view kRunGate = "stepdown.dev/room-for-run";

// Cluster Autoscaler leaves a taint with this prefix out of its templates.
inline constexpr std::string_view kClosedTaint = "status-taint.cluster-autoscaler.kubernetes.io/stepdown-booked";

// In place of a node's name: the pod tolerates that taint whatever its value.
inline const Symbol kEveryNode = "*";

// The webhook's sizing mode, on an anchor. The controller needs it to foresee the requests of the run's tasks.
inline constexpr std::string_view kDefaultSizingAnnotation = "stepdown.dev/default-sizing";

// The value of the taint on this node: its name, shortened if that is longer than a taint's value may be.
[[nodiscard]] Symbol closed_taint_value(const Symbol& node);

// Release 0.2.0 booked room with these extended resources. See core/runs/migration.hpp.
inline const Symbol kRunMillicores = "stepdown.dev/run-millicores";
inline const Symbol kRunMemory = "stepdown.dev/run-memory";
inline constexpr std::int64_t kUnlimitedRunMillicores = 1'000'000'000;
inline constexpr std::int64_t kUnlimitedRunMemory = std::int64_t{1} << 52;

}  // namespace stepdown
