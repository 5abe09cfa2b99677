#include "core/runs/pipelines.hpp"

namespace stepdown {
namespace {

const Symbol kPipelineTaskLabel = "tekton.dev/pipelineTask";

bool lists(const std::vector<Symbol>& names, const Symbol& name) { return std::ranges::count(names, name) > 0; }

const TaskRecord* correction_for(const Profile* profile, const Symbol& task) {
  if (profile == nullptr) return nullptr;
  const auto found = std::ranges::find(profile->tasks, task, &TaskRecord::name);
  return found != profile->tasks.end() ? &*found : nullptr;
}

struct PodsToCome {
  int count = 0;
  bool may_retry = false;  // a retry takes the place of the pod that failed
};

// For each of the pipeline's tasks.
absl::InlinedVector<PodsToCome, 16> pods_to_come(const Run& run, const tekton::PipelineRun& pipeline_run) {
  const std::vector<tekton::PipelineTask>& tasks = pipeline_run.spec->tasks;
  // An assistant that is named after no workspace serves the whole run.
  const auto served =
      std::ranges::find(pipeline_run.assistants, run.anchor->ties.anchor, &tekton::WorkspaceAssistant::assistant);
  absl::InlinedVector<bool, 16> is_over(tasks.size());
  absl::InlinedVector<PodsToCome, 16> to_come(tasks.size());
  for (std::size_t at = tasks.size(); at-- > 0;) {
    const tekton::PipelineTask& task = tasks[at];
    const auto seen = static_cast<int>(std::ranges::count(run.memory->followers, task.name, &SeenFollower::task));
    // A short task can come and go between two looks, but one that follows it shows that it has ended.
    if (is_over[at] || seen > 0 || lists(pipeline_run.started, task.name)) {
      for (const std::size_t earlier : task.after) is_over[earlier] = true;
    }
    const bool follows = served == pipeline_run.assistants.end() || lists(task.workspaces, served->workspace);
    if (is_over[at] || !follows || lists(pipeline_run.skipped, task.name)) continue;
    to_come[at] = {std::max(task.copies - seen, 0), seen > 0 && task.has_retries};
  }
  return to_come;
}

}  // namespace

void Pipelines::observe(const Run& run, const tekton::PipelineRun& pipeline_run, const SizesForRun& sizes, Time now) {
  const std::vector<tekton::PipelineTask>& tasks = pipeline_run.spec->tasks;
  for (const Pod* follower : run.followers) {
    const SeenFollower seen{follower->labels->get(kPipelineTaskLabel), std::hash<ImmutableString>{}(follower->name)};
    if (std::ranges::count(run.memory->followers, seen) > 0) continue;
    const auto task = std::ranges::find(tasks, seen.task, &tekton::PipelineTask::name);
    if (task == tasks.end()) continue;
    run.memory->followers.push_back(seen);
    if (run.memory->kind && sizes.can_hold(follower->spec->request)) {
      correct(*run.memory->kind, {task->name, requests_.of(*task, pipeline_run, *run.anchor), follower->spec->request},
              now);
    }
  }
}

void Pipelines::correct(const ProfileKey& kind, const TaskRecord& seen, Time now) {
  const bool as_expected = seen.expected == seen.requested;
  const TaskRecord* known = correction_for(profiles_.find(kind), seen.name);
  if (known != nullptr ? *known == seen : as_expected) return;
  Profile* profile = profiles_.edit(kind, now);
  if (profile == nullptr) return;
  std::erase_if(profile->tasks, [&](const TaskRecord& each) { return each.name == seen.name; });
  if (!as_expected) append_record(profile->tasks, seen, kMaxTaskRecords);
}

PipelineDemand Pipelines::demand_of(const Run& run, const tekton::PipelineRun& pipeline_run, const SizesForRun& sizes) {
  const std::vector<tekton::PipelineTask>& tasks = pipeline_run.spec->tasks;
  const Profile* profile = run.memory->kind ? profiles_.find(*run.memory->kind) : nullptr;
  const auto to_come = pods_to_come(run, pipeline_run);
  PipelineDemand result{run.live()};
  absl::InlinedVector<std::pair<Symbol, const Resources*>, 4> live;  // by task
  for (const Pod* follower : run.followers) {
    const Resources& request = follower->spec->request;
    if (sizes.can_hold(request)) live.emplace_back(follower->labels->get(kPipelineTaskLabel), &request);
  }
  Resources stage;  // tasks of one stage are taken to run side by side
  for (std::size_t at = 0; at < tasks.size(); ++at) {
    const tekton::PipelineTask& task = tasks[at];
    if (at > 0 && task.stage != tasks[at - 1].stage) stage = {};
    for (const auto& [name, request] : live) {
      if (name == task.name) stage += *request;
    }
    if (to_come[at].count > 0 || to_come[at].may_retry) {
      const Resources& expected = requests_.of(task, pipeline_run, *run.anchor);
      const TaskRecord* correction = correction_for(profile, task.name);
      const Resources& request =
          correction != nullptr && correction->expected == expected ? correction->requested : expected;
      if (sizes.can_hold(request)) {
        result.more_to_come = true;
        result.has_unknown_tasks = result.has_unknown_tasks || request == Resources{};
        result.demand.largest = max_of(result.demand.largest, request);
        stage += percent_of(request, std::int64_t{100} * to_come[at].count);
        stage = max_of(stage, request);
      } else {
        result.fault =
            fmt::format("the task {} requests {}, which is more than any node has", task.name, describe(request));
      }
    }
    result.demand.peak = max_of(result.demand.peak, stage);
  }
  return result;
}

}  // namespace stepdown
