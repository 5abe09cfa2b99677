#pragma once

#include <vector>

#include <absl/container/inlined_vector.h>

#include "core/model/notable_pods.hpp"
#include "core/runs/memory.hpp"

namespace stepdown {

// An anchor, and its followers of this moment.
struct Run {
  const Pod* anchor = nullptr;
  absl::InlinedVector<const Pod*, 2> followers;
  const tekton::PipelineRun* pipeline_run = nullptr;  // null if it has none, or we cannot see it
  RunMemory* memory = nullptr;
  bool has_changed = true;  // since its booking was worked out

  void prefetch() const;  // see core/fit/prefetch.hpp

  [[nodiscard]] const Demand& live() const { return *memory->live; }
  [[nodiscard]] const Booking& booking() const { return *memory->booking; }

  // The scheduler keeps Tekton's tasks and Woodpecker's steps waiting for room. Other followers may name their node,
  // and then a kubelet that has no room refuses them, which fails their run.
  [[nodiscard]] bool followers_can_wait() const { return anchor->work->placeholder || anchor->work->may_lead; }
};

// How far a loop over runs prefetches.
inline constexpr std::size_t kRunsAhead = 8;

// One for each unfinished anchor, each with its entry in the memory, which this brings up to date.
[[nodiscard]] std::vector<Run> find_runs(const Objects& objects, const NotablePods& pods, RunsMemory& memory,
                                         Duration scan_interval, Time now);

}  // namespace stepdown
