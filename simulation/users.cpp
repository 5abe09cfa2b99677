#include "simulation/users.hpp"

#include <algorithm>

#include "simulation/manifests.hpp"

namespace stepdown::simulation {
namespace {

const Symbol kTenants = "tenants";

Labels assistant_labels(const std::string& name) {
  return {{"app.kubernetes.io/component", "affinity-assistant"}, {"app.kubernetes.io/instance", name}};
}

Resources request_of(const Task& task, const Arrival& arrival) {
  Resources request{task.request.cpu, task.request.memory};
  if (arrival.needs_device) request.set(kDevice, Quantity::units(1));
  return request;
}

// What its tasks request at once, if none has to wait.
Resources peak_of(const Arrival& arrival) {
  std::vector<Duration> ends;
  std::map<Duration, Resources> changes;
  Resources peak;
  for (const Task& task : arrival.tasks) {
    const Resources request = request_of(task, arrival);
    const Duration start = (task.after ? ends.at(*task.after) : 0s) + task.delay;
    ends.push_back(start + task.length);
    changes[start] += request;
    changes[ends.back()] -= request;
    peak = max_of(peak, request);
  }
  Resources load;
  for (const auto& [at, change] : changes) peak = max_of(peak, load += change);
  return peak;
}

}  // namespace

Users::Users(World& world, Kubernetes& kubernetes) : world_(world), kubernetes_(kubernetes) {
  for (const Service& service : world.scenario.services) {
    const Symbol name{new_name("service")};
    kubernetes.add_service(name, service);
    for (int replica = 0; replica < service.replicas; ++replica) start_replica(name, service.priority);
  }
  if (std::ranges::any_of(world.scenario.tenants, &Tenant::is_replica)) {
    kubernetes.add_service(kTenants, {.max_unavailable = static_cast<int>(world.scenario.tenants.size())});
  }
  for (const Tenant& tenant : world.scenario.tenants) world.clock.after(tenant.at, [&] { start_tenant(tenant); });
  for (const Arrival& arrival : world.scenario.arrivals) {
    world.clock.after(arrival.at, [&] { start_run(arrival); });
  }
}

void Users::count_unfinished_waits() {
  for (const PodPtr& pod : kubernetes_.pods_on({})) {
    if (pod->traits->runs_to_completion) world_.result.waits.push_back(world_.clock.now() - pod->created);
  }
}

void Users::start_replica(const Symbol& service, std::int32_t priority) {
  PodManifest replica{new_name("replica"), "ReplicaSet", service, {{"app", service}}, {Quantity::units(1)}};
  replica.priority = priority;
  const auto replace = [=, this] { world_.clock.after(0s, [=, this] { start_replica(service, priority); }); };
  kubernetes_.create(make_pod(replica, world_.clock.now()), {.disrupted = replace});
}

void Users::start_tenant(const Tenant& tenant) {
  const Duration left = world_.scenario.start + tenant.at + tenant.length - world_.clock.now();
  if (left <= 0s) return;
  PodManifest pod{.name = new_name("tenant"),
                  .request = {tenant.request.cpu, tenant.request.memory},
                  .runs_to_completion = !tenant.is_replica};
  if (tenant.is_replica) {
    pod.owner_kind = "ReplicaSet";
    pod.labels["app"] = pod.owner_name = kTenants;
  }
  const auto replace = [this, &tenant] { world_.clock.after(0s, [this, &tenant] { start_tenant(tenant); }); };
  kubernetes_.create(make_pod(pod, world_.clock.now()), {.disrupted = replace});
  world_.clock.after(left, [this, name = pod.name] { kubernetes_.finish(name); });
}

void Users::start_run(const Arrival& arrival) {
  const auto run = std::make_shared<Run>(Run{arrival, "", arrival.tasks.size()});
  if (arrival.is_runner) return start_runner(run);
  if (arrival.tasks.size() > 1) {
    run->anchor = new_name("assistant");
    start_assistant(run);
  }
  start_tasks_after(run, std::nullopt);
}

void Users::start_assistant(const std::shared_ptr<Run>& run) {
  const Arrival& arrival = run->arrival;
  const std::string& name = run->anchor;
  PodManifest assistant{name, "StatefulSet", name, assistant_labels(name)};
  assistant.labels["tekton.dev/pipelineRun"] = name;
  if (!arrival.pipeline.empty()) assistant.labels["tekton.dev/pipeline"] = arrival.pipeline;
  assistant.priority = arrival.priority;
  if (arrival.declared == Declared::InSpec) {
    kubernetes_.put_pipeline_run(name, std::make_shared<const tekton::PipelineRun>(make_pipeline_run(name, arrival)));
  }
  // Its StatefulSet makes it again after an eviction from a sick node. Otherwise its workspace went with its node.
  const auto disrupted = [this, run] {
    if (!kubernetes_.pods().find(run->anchor)->never_started) return;
    world_.clock.after(1min, [this, run] {
      if (run->tasks_left > 0 && !kubernetes_.pods().find(run->anchor)) start_assistant(run);
    });
  };
  kubernetes_.create(make_pod(assistant, world_.clock.now()),
                     {.purpose = Purpose::Anchor, .disrupted = disrupted, .peak = peak_of(arrival)});
}

void Users::start_runner(const std::shared_ptr<Run>& run) {
  const Arrival& arrival = run->arrival;
  run->anchor = new_name("runner");
  PodManifest runner{.name = run->anchor,
                     .owner_kind = "EphemeralRunner",
                     .owner_name = run->anchor,
                     .labels = {{"actions.github.com/scale-set-name", arrival.pipeline}},
                     .request = {Quantity::millis(100)},
                     .priority = arrival.priority,
                     .has_container_hooks = true};
  const Compute& job = arrival.tasks.front().request;
  if (arrival.declared == Declared::ByAnnotation) runner.stated = {job.cpu, job.memory};
  // One that is evicted from a sick node has taken no job, so its scale set makes another.
  const auto disrupted = [this, run] {
    if (kubernetes_.pods().find(run->anchor)->never_started) world_.clock.after(5s, [this, run] { start_runner(run); });
  };
  kubernetes_.create(make_pod(runner, world_.clock.now()),
                     {.purpose = Purpose::Anchor,
                      .started = [this, run] { start_tasks_after(run, std::nullopt); },
                      .disrupted = disrupted,
                      .peak = peak_of(arrival)});
}

void Users::end_run(const Run& run) {
  kubernetes_.finish(run.anchor);
  if (!run.anchor.empty()) kubernetes_.put_pipeline_run(run.anchor, nullptr);
}

void Users::start_tasks_after(const std::shared_ptr<Run>& run, std::optional<std::size_t> ended) {
  const std::vector<Task>& tasks = run->arrival.tasks;
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    if (tasks[index].after != ended) continue;
    world_.clock.after(tasks[index].delay, [this, run, index] { start_task(run, index); });
  }
}

PodManifest Users::manifest_of_task(const Run& run, std::size_t index) {
  const Arrival& arrival = run.arrival;
  const Task& task = arrival.tasks[index];
  PodManifest build{.name = new_name("build"),
                    .request = request_of(task, arrival),
                    .runs_to_completion = true,
                    .priority = arrival.priority};
  if (arrival.is_runner) {
    build.labels = {{"runner-pod", run.anchor}};
    build.node = kubernetes_.pods().find(run.anchor)->node;
    return build;
  }
  build.owner_kind = "TaskRun";
  build.owner_name = build.name;
  build.labels = {{"tekton.dev/taskRun", build.name}};
  build.tolerates_everything = arrival.tolerates_everything;
  if (!task.job.empty()) build.labels["tekton.dev/task"] = task.job;
  if (run.anchor.empty()) return build;
  build.labels["tekton.dev/pipelineTask"] = task_name(index);
  build.same_node_as = assistant_labels(run.anchor);
  return build;
}

void Users::start_task(const std::shared_ptr<Run>& run, std::size_t index) {
  const Task& task = run->arrival.tasks[index];
  if (run->arrival.is_runner && !kubernetes_.pods().find(run->anchor))
    return;  // it was preempted, or lost with its node
  const PodManifest build = manifest_of_task(*run, index);
  const auto ended = [this, run, index, name = build.name] {
    kubernetes_.finish(name);
    start_tasks_after(run, index);
    if (--run->tasks_left == 0) end_run(*run);
  };
  // A runner's job has waited since its runner was made.
  const Time wanted =
      run->arrival.is_runner ? world_.scenario.start + run->arrival.at + task.delay : world_.clock.now();
  const auto started = [this, &task, ended, wanted] {
    world_.result.waits.push_back(world_.clock.now() - wanted);
    ++world_.result.builds_started;
    world_.clock.after(task.length, ended);
  };
  const auto disrupted = [this, run, ended, name = build.name] {
    ++world_.result.builds_lost;
    // It was evicted from a sick node, and so has no timer that would end it.
    if (kubernetes_.pods().find(name)->never_started) world_.clock.after(5s, ended);
    if (run->arrival.is_runner) world_.clock.after(5s, [this, run] { end_run(*run); });
  };
  kubernetes_.create(make_pod(build, world_.clock.now()),
                     {.purpose = Purpose::Task, .started = started, .disrupted = disrupted, .follows = run->anchor});
  if (!run->anchor.empty() && world_.scenario.task_timeout) time_out(build.name, run->anchor, ended);
}

void Users::time_out(const std::string& task, const std::string& anchor, const std::function<void()>& end) {
  world_.clock.after(world_.scenario.task_timeout.value(), [=, this] {
    const PodPtr pod = kubernetes_.pods().find(task);
    const PodPtr leader = kubernetes_.pods().find(anchor);
    if (!pod || !pod->node.empty()) return;
    if (leader && leader->node.empty()) return time_out(task, anchor, end);
    end();
  });
}

std::string Users::new_name(std::string_view kind) { return fmt::format("{}-{}", kind, ++made_); }

}  // namespace stepdown::simulation
