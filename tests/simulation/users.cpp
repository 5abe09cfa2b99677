#include "tests/simulation/users.hpp"

namespace stepdown::simulation {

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
  kubernetes_.create(submitted(a_pod(new_name("replica")).cpu("1").owner("ReplicaSet", service).label("app", service)),
                     {.disrupted = [this, service] { start_replica(service); }});
}

void Users::start_pipeline(const Arrival& arrival) {
  const std::string name = new_name("assistant");
  const auto assistant = a_pod(name)
                             .owner("StatefulSet", Symbol{name})
                             .label("app.kubernetes.io/component", "affinity-assistant")
                             .label("app.kubernetes.io/instance", Symbol{name});
  kubernetes_.create(submitted(assistant), {});
  start_task(arrival, 0, name);
}

void Users::start_task(const Arrival& arrival, std::size_t index, const std::string& assistant) {
  const Task& task = arrival.tasks[index];
  const std::string name = new_name("build");
  PodBuilder pod = a_build(name).cpu(std::to_string(task.cores));
  if (arrival.tolerates_everything) pod.tolerates();
  if (!assistant.empty()) {
    pod.near("app.kubernetes.io/component=affinity-assistant,app.kubernetes.io/instance=" + assistant);
  }

  const auto ended = [this, &arrival, index, assistant, name] {
    kubernetes_.finish(name);
    if (index + 1 < arrival.tasks.size()) return start_task(arrival, index + 1, assistant);
    kubernetes_.finish(assistant);
  };
  const auto started = [this, &task, ended, created = world_.clock.now()] {
    world_.result.waits.push_back(world_.clock.now() - created);
    world_.clock.after(task.length, ended);
  };
  kubernetes_.create(submitted(pod), {.started = started, .follows = assistant});
}

std::string Users::new_name(std::string_view kind) { return fmt::format("{}-{}", kind, ++made_); }

PodPtr Users::submitted(PodBuilder pod) const {
  return pod.with([&](Pod& each) {
    each.created = world_.clock.now();
    each.scheduling = Scheduling::Untried;
  });
}

}  // namespace stepdown::simulation
