#pragma once

#include "core/demand/task_requests.hpp"
#include "core/runs/node_sizes.hpp"

namespace stepdown {

// What a PipelineRun's spec says of the tasks that follow one assistant, and that run now or can still come.
struct PipelineDemand {
  Demand demand;
  bool more_to_come = false;
  bool has_unknown_tasks = false;  // neither their specs nor earlier runs say what they request
  std::string fault;               // names a task that no node can hold, which is left out
};

// For one look at the cluster. It points into the Objects.
class Pipelines {
 public:
  Pipelines(const Objects& objects, ProfileStore& profiles) : profiles_(profiles), requests_(objects, profiles) {}

  // Notes the run's new followers. One that requests something else than we expected corrects its kind's profile.
  void observe(const Run& run, const tekton::PipelineRun& pipeline_run, const SizesForRun& sizes, Time now);

  [[nodiscard]] PipelineDemand demand_of(const Run& run, const tekton::PipelineRun& pipeline_run,
                                         const SizesForRun& sizes);

 private:
  void correct(const ProfileKey& kind, const TaskRecord& seen, Time now);

  ProfileStore& profiles_;
  TaskRequests requests_;
};

}  // namespace stepdown
