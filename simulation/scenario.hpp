#pragma once

// Everything that makes one run of the simulation, and what came of it.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/loop/pass.hpp"
#include "core/loop/report.hpp"

namespace stepdown::simulation {

// Ready, with 4 GiB for each core.
[[nodiscard]] Node plain_node(int cores);

struct GroupSpec {
  Symbol id;
  int min = 0;
  int max = 0;
  Node node = plain_node(16);  // what each is like, but for its name
  Duration boot_time = 90s;
  std::vector<Symbol> taint_keys;  // of the real group, which the builds are taken to tolerate
};

struct Task {
  Compute request;
  Duration length{};
  std::optional<std::size_t> after;  // the task of its pipeline that must end first
  Duration delay{};                  // from that end, or from the pipeline's start
  Symbol job;
};

// What the controller can know of a run's demand before it starts.
enum class Declared : std::uint8_t { Nothing, InSpec, ByAnnotation };

// One build, or a pipeline of several, which an affinity assistant pins to one node. Or a runner in kubernetes mode,
// whose one task names the runner's node, and fails if that is full.
struct Arrival {
  Duration at{};
  std::vector<Task> tasks;
  bool tolerates_everything = false;
  bool needs_device = false;
  Symbol pipeline;  // what recurs of it, if that is known
  bool is_runner = false;
  Declared declared = Declared::InSpec;
  std::int32_t priority = 0;
};

// A ReplicaSet of one-core pods under a disruption budget.
struct Service {
  int replicas = 1;
  int max_unavailable = 1;
  std::int32_t priority = 0;  // below zero for placeholders
};

// A pod that is no build, and takes room for a time.
struct Tenant {
  Duration at{};
  Duration length{};
  Compute request;
  bool is_replica = false;  // else it is never evicted
};

struct Scenario {
  std::uint64_t seed = 0;
  Time start{1'800'000'000s};
  Duration length = 24h;  // then arrivals and the bill stop
  std::vector<GroupSpec> groups;
  std::vector<Arrival> arrivals;
  std::vector<Service> services;
  std::vector<Tenant> tenants;
  bool scheduler_packs = false;
  bool has_webhook = true;
  bool trims_requests = false;
  // Passes that could decide nothing are left out. Only for a scenario with no faults.
  bool skips_idle_time = false;
  // Another autoscaler grows and shrinks the groups, and the controller has no provider.
  bool has_neighbour = false;
  // As Tekton ends a task that waits this long beside its anchor.
  std::optional<Duration> task_timeout;
  int replicas = 1;
  Policy policy;
  std::function<void(Time, std::string_view)> on_event;  // what befalls a pod or a node between passes
};

inline constexpr int kPeriods = 360;

struct RunResult {
  std::map<Symbol, double> group_hours;  // of nodes, booting ones included
  std::vector<double> mean_nodes;        // in each of kPeriods equal parts of the scenario
  std::vector<Duration> waits;           // so far, for a task that has not started
  int builds_started = 0;
  int builds_lost = 0;
  int jobs_refused = 0;  // by a kubelet, for want of room
  int preemptions = 0;
  int nodes_added = 0;
  int nodes_removed = 0;
  int evictions = 0;
  int unregistered_removed = 0;
  std::map<RemovalEnd, int> removals;
  std::int64_t passes = 0;

  [[nodiscard]] double node_hours() const;
  [[nodiscard]] Duration mean_wait() const;
  [[nodiscard]] Duration p95_wait() const;
};

[[nodiscard]] RunResult run(const Scenario& scenario);

}  // namespace stepdown::simulation
