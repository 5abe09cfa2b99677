#pragma once

// One function for each engine, in a file of its own. Each gives nothing for a pod that is not its engine's.

#include <optional>

#include "core/engines/pod_metadata.hpp"
#include "core/model/work.hpp"

namespace stepdown::engines {

[[nodiscard]] std::optional<Work> tekton(const PodMetadata& pod);
[[nodiscard]] std::optional<Work> arc(const PodMetadata& pod);
[[nodiscard]] std::optional<Work> gitlab(const PodMetadata& pod);
[[nodiscard]] std::optional<Work> argo(const PodMetadata& pod);
[[nodiscard]] std::optional<Work> jenkins(const PodMetadata& pod);
[[nodiscard]] std::optional<Work> prow(const PodMetadata& pod);
[[nodiscard]] std::optional<Work> buildkite(const PodMetadata& pod);
[[nodiscard]] std::optional<Work> woodpecker(const PodMetadata& pod);
[[nodiscard]] std::optional<Work> job(const PodMetadata& pod);

// Notes whether the pod works for builds in other pods, or has another pod work for it.
void add_helpers(const PodMetadata& pod, Work& work);

// Overrides `work` with our own annotations.
void apply_annotations(const PodMetadata& pod, Work& work);

}  // namespace stepdown::engines
