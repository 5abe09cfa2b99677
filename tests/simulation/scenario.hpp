#pragma once

// Everything that makes one run of the simulation, and what came of it.

#include <string>
#include <vector>

#include "core/loop/pass.hpp"

namespace stepdown::simulation {

struct GroupSpec {
  Symbol id;
  int min = 0;
  int max = 0;
  int cores = 16;
  Duration boot_time = 90s;
};

struct Task {
  int cores = 1;
  Duration length{};
};

// One build, or a pipeline of several, which an affinity assistant pins to one node.
struct Arrival {
  Duration at{};
  std::vector<Task> tasks;
  bool tolerates_everything = false;
};

// A ReplicaSet of one-core pods under a disruption budget.
struct Service {
  int replicas = 1;
  int max_unavailable = 1;
};

// Numbers are probabilities, for each call or each new node.
struct Faults {
  double api_error = 0;    // half of these calls have had their effect
  double cloud_error = 0;  // refused, hung, or done with the reply lost
  double bad_launch = 0;   // out of stock, failed, or never registered
  double node_outage = 0;  // some nodes come back
  Duration watch_lag{};    // at most, here and below
  Duration view_lag{};
  Duration bind_lag{};     // from the scheduler's choice of a node to the pod's being there
  Duration crash_every{};  // on average; zero: never
};

struct Scenario {
  std::uint64_t seed = 0;
  Duration length = 24h;  // then arrivals and faults stop, and the cluster has to settle
  std::vector<GroupSpec> groups;
  std::vector<Arrival> arrivals;
  std::vector<Service> services;
  bool scheduler_packs = false;
  Faults faults;
  Duration scan_interval = 10s;
  Policy policy;
};

struct RunResult {
  std::vector<std::string> broken_promises;
  double node_hours = 0;  // within the scenario's length, booting nodes included
  std::vector<Duration> waits;
  int nodes_added = 0;
  int nodes_removed = 0;
  int retirements = 0;
  int evictions = 0;
  int removals_aborted = 0;
  int crashes = 0;
  std::int64_t passes = 0;

  [[nodiscard]] Duration mean_wait() const;
};

[[nodiscard]] RunResult run(const Scenario& scenario);

}  // namespace stepdown::simulation
