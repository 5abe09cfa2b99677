#include "simulation/users.hpp"

#include <algorithm>

#include "simulation/manifests.hpp"

namespace stepdown::simulation {
namespace {

Labels assistant_labels(const std::string& name) {
  return {{"app.kubernetes.io/component", "affinity-assistant"}, {"app.kubernetes.io/instance", name}};
}

// If no task has to wait.
Demand demand_of(std::span<const Task> tasks) {
  Demand demand;
  std::vector<Duration> ends;
  std::map<Duration, Compute> changes;
  for (const Task& task : tasks) {
    const Duration start = (task.after ? ends.at(*task.after) : 0s) + task.delay;
    ends.push_back(start + task.length);
    changes[start] += task.request;
    changes[ends.back()] += Compute{} - task.request;
    demand.largest = demand.peak = demand.largest.at_least(task.request);
  }
  Compute load;
  for (const auto& [at, change] : changes) demand.peak = demand.peak.at_least(load += change);
  return demand;
}

}  // namespace

Users::Users(World& world, Kubernetes& kubernetes) : world_(world), kubernetes_(kubernetes) {
  for (const Service& service : world.scenario.services) {
    const Symbol name{new_name("service")};
    kubernetes.add_service(name, service);
    for (int replica = 0; replica < service.replicas; ++replica) start_replica(name);
  }
  for (const Arrival& arrival : world.scenario.arrivals) {
    world.clock.after(arrival.at, [&] { start_run(arrival); });
  }
}

void Users::start_replica(const Symbol& service) {
  const PodManifest replica{new_name("replica"), "ReplicaSet", service, {{"app", service}}, {Quantity::units(1)}};
  kubernetes_.create(make_pod(replica, world_.clock.now()), {.disrupted = [this, service] { start_replica(service); }});
}

void Users::start_run(const Arrival& arrival) {
  const std::string assistant = arrival.tasks.size() > 1 ? start_assistant(arrival) : "";
  start_tasks_after(std::make_shared<Run>(Run{arrival, assistant, arrival.tasks.size()}), std::nullopt);
}

std::string Users::start_assistant(const Arrival& arrival) {
  std::string name = new_name("assistant");
  Labels labels = assistant_labels(name);
  if (!arrival.pipeline.empty()) labels["tekton.dev/pipeline"] = arrival.pipeline;
  kubernetes_.create(make_pod({name, "StatefulSet", name, labels}, world_.clock.now()),
                     {.purpose = Purpose::Anchor, .demand = demand_of(arrival.tasks)});
  return name;
}

void Users::start_tasks_after(const std::shared_ptr<Run>& run, std::optional<std::size_t> ended) {
  const std::vector<Task>& tasks = run->arrival.tasks;
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    if (tasks[index].after != ended) continue;
    world_.clock.after(tasks[index].delay, [this, run, index] { start_task(run, index); });
  }
}

void Users::start_task(const std::shared_ptr<Run>& run, std::size_t index) {
  const Task& task = run->arrival.tasks[index];
  const std::string name = new_name("build");
  PodManifest build{.name = name,
                    .owner_kind = "TaskRun",
                    .owner_name = name,
                    .labels = {{"tekton.dev/taskRun", name}},
                    .request = {task.request.cpu, task.request.memory},
                    .runs_to_completion = true,
                    .tolerates_everything = run->arrival.tolerates_everything,
                    .same_node_as = run->assistant.empty() ? Labels{} : assistant_labels(run->assistant)};
  if (!task.job.empty()) build.labels["tekton.dev/task"] = task.job;
  if (run->arrival.needs_device) build.request.set(kDevice, Quantity::units(1));

  const auto ended = [this, run, index, name] {
    kubernetes_.finish(name);
    start_tasks_after(run, index);
    if (--run->tasks_left == 0) kubernetes_.finish(run->assistant);
  };
  const auto started = [this, &task, ended, created = world_.clock.now()] {
    world_.result.waits.push_back(world_.clock.now() - created);
    world_.clock.after(task.length, ended);
  };
  kubernetes_.create(make_pod(build, world_.clock.now()), {.purpose = Purpose::Task,
                                                           .started = started,
                                                           .disrupted = [this] { ++world_.result.builds_lost; },
                                                           .follows = run->assistant});
  if (!run->assistant.empty() && world_.scenario.task_timeout) time_out(name, run->assistant, ended);
}

void Users::time_out(const std::string& task, const std::string& assistant, const std::function<void()>& end) {
  world_.clock.after(world_.scenario.task_timeout.value(), [=, this] {
    const PodPtr pod = kubernetes_.pods().find(task);
    const PodPtr anchor = kubernetes_.pods().find(assistant);
    if (!pod || !pod->node.empty()) return;
    if ((anchor && anchor->node.empty()) || kubernetes_.was_promised_room(*pod)) return time_out(task, assistant, end);
    world_.last_build = world_.clock.now();
    end();
  });
}

std::string Users::new_name(std::string_view kind) { return fmt::format("{}-{}", kind, ++made_); }

}  // namespace stepdown::simulation
