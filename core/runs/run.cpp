#include "core/runs/run.hpp"

#include "core/fit/identity.hpp"
#include "core/fit/prefetch.hpp"

namespace stepdown {
namespace {

using RunsByTie = ByIdentities<2, std::size_t>;

std::array<Identity, 2> tie_of(const Pod& pod) { return {identity(pod.ns), identity(pod.ties.anchor)}; }

// Of several that share a tie, the one that has a node leads, and then the oldest.
bool leads(const Pod& pod, const Pod& other) {
  const auto rank = [](const Pod& each) { return std::tuple{each.node.empty(), each.created, each.name.view()}; };
  return rank(pod) < rank(other);
}

// ARC's hooks cut a long runner's name short in the name of a step, but the step names its runner's node. Where that
// leaves several runners, the step is of one whose job has come, or else of none that we can tell.
Run* run_of_step(const Pod& step, std::vector<Run>& runs) {
  if (step.work->engine != Engine::Arc || step.node.empty()) return nullptr;
  std::vector<Run*> matches;
  for (Run& run : runs) {
    const Pod& runner = *run.anchor;
    if (runner.node != step.node || runner.ns != step.ns || !runner.name.view().starts_with(step.ties.anchor.str()))
      continue;
    if (!run.followers.empty()) return &run;
    matches.push_back(&run);
  }
  return matches.size() == 1 ? matches.front() : nullptr;
}

struct TiedPods {
  std::vector<Run> runs;
  std::vector<const PodPtr*> anchors;  // of those, for a memory to share
};

TiedPods tie_pods(std::span<const PodPtr* const> pods, std::size_t expected) {
  std::vector<Run> runs;
  std::vector<const PodPtr*> anchors;
  std::vector<const Pod*> followers;
  RunsByTie by_tie;
  runs.reserve(expected);
  by_tie.reserve(expected);
  for (const PodPtr* listed : pods) {
    const PodPtr& pod = *listed;
    const Work& work = *pod->work;
    if (work.role == Role::Follower) followers.push_back(pod.get());
    if (!work.may_be_anchor() || pod->terminating()) continue;
    const std::size_t at =
        pod->ties.anchor.empty() ? runs.size() : by_tie.try_emplace(tie_of(*pod), runs.size()).first->second;
    if (at == runs.size()) {
      runs.push_back({pod.get()});
      anchors.push_back(&pod);
    } else if (leads(*pod, *runs[at].anchor)) {
      runs[at].anchor = pod.get();
      anchors[at] = &pod;
    }
  }
  std::vector<const Pod*> untied;
  for (const Pod* follower : followers) {
    const std::size_t* at = find_in(by_tie, tie_of(*follower));
    if (at == nullptr) untied.push_back(follower);
    if (at != nullptr && runs[*at].anchor != follower) runs[*at].followers.push_back(follower);
  }
  for (const Pod* step : untied) {
    if (Run* run = run_of_step(*step, runs)) run->followers.push_back(step);
  }
  return {std::move(runs), std::move(anchors)};
}

void add_pipeline_runs(std::span<Run> runs, const All<tekton::PipelineRun>& pipeline_runs) {
  if (pipeline_runs.empty()) return;
  ByIdentities<2, const tekton::PipelineRun*> by_name(pipeline_runs.size());
  for (const auto& each : pipeline_runs) by_name[{identity(each->ns), identity(each->name)}] = each.get();
  for (Run& run : runs) {
    const Pod& anchor = *run.anchor;
    const auto* found = find_in(by_name, std::array{identity(anchor.ns), identity(anchor.ties.run)});
    if (found != nullptr && anchor.work->placeholder) run.pipeline_run = *found;
  }
}

// An object that changes moves to another address. It may move back, or take the place of one that has gone, so a
// follower's contents count too. What this misses is seen at the run's next turn to be booked.
std::size_t hash_of_objects(const Run& run) {
  std::size_t sum = IdentitiesHash{}(std::array<Identity, 2>{run.anchor, run.pipeline_run});
  for (const Pod* follower : run.followers)
    sum += IdentitiesHash{}(std::array<Identity, 3>{follower, follower->labels.address(), follower->spec.address()});
  return sum;
}

RunMemory first_sight_of(const PodPtr& pod, Duration scan_interval, Time now) {
  const Pod& anchor = *pod;
  const Work& work = *anchor.work;
  RunMemory run{.anchor = pod, .first_seen = now, .held_since = std::min(anchor.created, now), .last_active = now};
  // Any of Woodpecker's steps may lead, and only one that stays, such as a service, ever has followers.
  if (const Symbol& kind = work.may_lead ? work.job : work.run_kind; !kind.empty())
    run.kind = {anchor.ns, Subject::Run, kind};
  // A pipeline that ends with no task has been cancelled.
  run.teaches_zero =
      !work.placeholder && (anchor.node.empty() || now - anchor.running_since() <= 3 * scan_interval + 1s);
  return run;
}

}  // namespace

void Run::prefetch() const {
  prefetch_pods({&anchor, 1});
  prefetch_pods(followers);
  if (memory != nullptr) prefetch_between(memory, memory + 1);
}

std::vector<Run> find_runs(const Objects& objects, const NotablePods& pods, RunsMemory& memory, Duration scan_interval,
                           Time now) {
  auto [runs, anchors] = tie_pods(pods.of_runs, memory.runs.size() + 1);
  add_pipeline_runs(runs, objects.pipeline_runs);
  ByIdentity<const Runner*> runners;
  for (const auto& runner : objects.runners) runners[identity(runner->uid)] = runner.get();
  // A loop this short lets the processor wait for several look-ups at once.
  for (std::size_t at = 0; at < runs.size(); ++at) {
    if (at + kRunsAhead < runs.size()) runs[at + kRunsAhead].anchor->uid.prefetch();
    runs[at].memory = find_in(memory.runs, runs[at].anchor->uid);
  }
  for (std::size_t at = 0; at < runs.size(); ++at) {
    if (at + kRunsAhead < runs.size()) runs[at + kRunsAhead].prefetch();
    Run& run = runs[at];
    const Pod& anchor = *run.anchor;
    if (run.memory == nullptr) {
      const ImmutableString key = anchor.uid.empty() ? anchor.key() : anchor.uid;  // a pod in a file may have no uid
      run.memory = &memory.runs.try_emplace(key, first_sight_of(*anchors[at], scan_interval, now)).first->second;
    }
    RunMemory& seen = *run.memory;
    const std::size_t hash = hash_of_objects(run);
    run.has_changed = std::exchange(seen.booked_for, anchor.node.empty() ? 0 : hash) != hash;
    seen.last_seen = now;
    seen.was_held = seen.was_held || anchor.has_run_gate || !anchor.let_in_to.empty();
    const bool had_started = std::exchange(seen.started, !anchor.node.empty() && !anchor.never_started);
    seen.had_follower = seen.had_follower || !run.followers.empty();
    if (anchor.scheduling == Scheduling::Gated) seen.held_since = now;
    if (!had_started || !run.followers.empty()) seen.last_active = now;

    const auto& owner = anchor.traits->controller;
    const Runner* const* runner = owner && !owner->uid.empty() ? find_in(runners, identity(owner->uid)) : nullptr;
    if (runner == nullptr) continue;
    if ((*runner)->has_job && !std::exchange(seen.had_job, true)) seen.last_active = now;
    seen.known_idle = !seen.had_job;
  }
  return std::move(runs);
}

}  // namespace stepdown
