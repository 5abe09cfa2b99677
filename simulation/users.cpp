#include "simulation/users.hpp"

#include "simulation/manifests.hpp"

namespace stepdown::simulation {
namespace {

Labels assistant_labels(const std::string& name) {
  return {{"app.kubernetes.io/component", "affinity-assistant"}, {"app.kubernetes.io/instance", name}};
}

}  // namespace

Users::Users(World& world, Kubernetes& kubernetes) : world_(world), kubernetes_(kubernetes) {
  for (const Service& service : world.scenario.services) {
    const Symbol name{new_name("service")};
    kubernetes.add_service(name, service);
    for (int replica = 0; replica < service.replicas; ++replica) start_replica(name);
  }
  for (const Arrival& arrival : world.scenario.arrivals) {
    world.clock.after(arrival.at,
                      [&] { arrival.tasks.size() > 1 ? start_pipeline(arrival) : start_task(arrival, 0, {}); });
  }
}

void Users::start_replica(const Symbol& service) {
  const PodManifest replica{new_name("replica"), "ReplicaSet", service, {{"app", service}}, {Quantity::units(1)}};
  kubernetes_.create(make_pod(replica, world_.clock.now()), {.disrupted = [this, service] { start_replica(service); }});
}

void Users::start_pipeline(const Arrival& arrival) {
  const std::string name = new_name("assistant");
  Labels labels = assistant_labels(name);
  labels["tekton.dev/pipeline"] = fmt::format("of-{}-tasks", arrival.tasks.size());
  const Compute largest{Quantity::units(std::ranges::max(arrival.tasks, {}, &Task::cores).cores)};
  kubernetes_.create(make_pod({name, "StatefulSet", name, labels}, world_.clock.now()),
                     {.purpose = Purpose::Anchor, .demand = {largest, largest}});
  start_task(arrival, 0, name);
}

void Users::start_task(const Arrival& arrival, std::size_t index, const std::string& assistant) {
  const Task& task = arrival.tasks[index];
  const std::string name = new_name("build");
  Resources request{Quantity::units(task.cores)};
  if (arrival.needs_device) request.set(kDevice, Quantity::units(1));
  const PodManifest build{.name = name,
                          .owner_kind = "TaskRun",
                          .owner_name = name,
                          .labels = {{"tekton.dev/taskRun", name}},
                          .request = request,
                          .runs_to_completion = true,
                          .tolerates_everything = arrival.tolerates_everything,
                          .same_node_as = assistant.empty() ? Labels{} : assistant_labels(assistant)};

  const auto ended = [this, &arrival, index, assistant, name] {
    kubernetes_.finish(name);
    if (index + 1 < arrival.tasks.size()) return start_task(arrival, index + 1, assistant);
    kubernetes_.finish(assistant);
  };
  const auto started = [this, &task, ended, created = world_.clock.now()] {
    world_.result.waits.push_back(world_.clock.now() - created);
    world_.clock.after(task.length, ended);
  };
  kubernetes_.create(make_pod(build, world_.clock.now()),
                     {.purpose = Purpose::Task, .started = started, .follows = assistant});
}

std::string Users::new_name(std::string_view kind) { return fmt::format("{}-{}", kind, ++made_); }

}  // namespace stepdown::simulation
