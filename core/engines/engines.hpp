#pragma once

// One function for each engine, in a file of its own. Each gives nothing for a pod that is not its engine's.

#include <optional>

#include "core/engines/pod_metadata.hpp"
#include "core/model/work.hpp"

namespace stepdown::engines {

[[nodiscard]] std::optional<Classification> tekton(const PodMetadata& pod);
[[nodiscard]] std::optional<Classification> arc(const PodMetadata& pod);
[[nodiscard]] std::optional<Classification> gitlab(const PodMetadata& pod);
[[nodiscard]] std::optional<Classification> argo(const PodMetadata& pod);
[[nodiscard]] std::optional<Classification> jenkins(const PodMetadata& pod);
[[nodiscard]] std::optional<Classification> prow(const PodMetadata& pod);
[[nodiscard]] std::optional<Classification> buildkite(const PodMetadata& pod);
[[nodiscard]] std::optional<Classification> woodpecker(const PodMetadata& pod);
[[nodiscard]] std::optional<Classification> job(const PodMetadata& pod);

// Notes whether the pod works for builds in other pods, or has another pod work for it.
void add_helpers(const PodMetadata& pod, Work& work);

// Our own annotations override what the engine says.
void apply_annotations(const PodMetadata& pod, Work& work, Ties& ties);

}  // namespace stepdown::engines
