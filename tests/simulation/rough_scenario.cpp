#include "tests/simulation/rough_scenario.hpp"

#include "cli/flags/controller_flags.hpp"
#include "cli/flags/parse.hpp"
#include "tests/simulation/traffic.hpp"

namespace stepdown::simulation {
namespace {

Faults random_faults(Chance& chance) {
  return {.api_error = chance.pick({0.0, 0.02, 0.2}),
          .cloud_error = chance.pick({0.0, 0.05, 0.3}),
          .bad_launch = chance.pick({0.0, 0.03, 0.2}),
          .late_registration = chance.pick({0.0, 0.1}),
          .other_name = chance.pick({0.0, 0.0, 0.05}),
          .replacement = chance.pick({0.0, 0.1}),
          .node_outage = chance.pick({0.0, 0.1}),
          .sick_node = chance.pick({0.0, 0.0, 0.05}),
          .interruption = chance.pick({0.0, 0.1}),
          .lags = {.api_latency = chance.pick<Duration>({0s, 3s}),
                   .watch_lag = chance.pick<Duration>({0s, 2s, 25s, 8min}),
                   .view_lag = chance.pick<Duration>({0s, 5s, 25s, 8min}),
                   .bind_lag = chance.pick<Duration>({0s, 4s, 1min}),
                   .delete_time = chance.pick<Duration>({0s, 1min})},
          .kubelet_clock_error = chance.pick<Duration>({0s, -1h, 1h}),
          .crash_every = chance.pick<Duration>({0s, 3h, 10min}),
          .rollout_every = chance.pick<Duration>({0s, 30min}),
          .failover_every = chance.pick<Duration>({0s, 30min}),
          .pause_every = chance.pick<Duration>({0s, 1h}),
          .retire_every = chance.pick<Duration>({0s, 0s, 1h}),
          .clock_step_every = chance.pick<Duration>({0s, 2h}),
          .cloud_outage_every = chance.pick<Duration>({0s, 3h}),
          .absence_every = chance.pick<Duration>({0s, 0s, 8h})};
}

std::vector<std::string> random_flags(Chance& chance) {
  std::vector<std::string> flags;
  const auto add = [&](const char* name, std::initializer_list<const char*> values) {
    flags.push_back(fmt::format("--{}={}", name, chance.pick(values)));
  };
  // Most scan seldom, which makes a day cheap.
  chance.one_in(20) ? add("scan-interval", {"10s"}) : add("scan-interval", {"1m", "2m"});
  add("expander", {"least-waste", "random", "most-pods"});
  add("balance-similar-node-groups", {"true", "false", "false"});
  add("retire-nodes", {"true", "true", "false"});
  add("scale-down-unneeded-time", {"0s", "1m", "10m"});
  add("scale-down-linger-time", {"0s", "1m"});
  add("scale-down-delay-after-add", {"0s", "10m"});
  add("scale-down-delay-type-local", {"true", "false"});
  add("scale-down-utilization-threshold", {"0.5", "0.9"});
  add("max-drain-parallelism", {"1", "4"});
  add("max-node-age", {"0s", "0s", "20h"});
  add("cordon-node-before-terminating", {"true", "false"});
  if (chance.one_in(3)) add("headroom", {"builds=2; cpu=2", "builds=1; cpu=3; percent=30", "auto"});
  return flags;
}

void add_random_groups(TestScenario& scenario, Chance& chance) {
  std::vector<GroupSpec>& groups = scenario.groups;
  for (int left = 1 + chance.below(3); left > 0; --left) {
    const int min = chance.below(2);
    const GroupSpec group{Symbol{fmt::format("g{}", left)}, min, min + 2 + chance.below(6),
                          plain_node(chance.pick({4, 8})), chance.pick<Duration>({20s, 4min})};
    GroupQuirks& quirks = scenario.quirks[group.id];
    quirks.picks_victims_when_lowered = chance.one_in(3);
    // The first is an ordinary one, so that the builds have somewhere to run.
    const int oddity = groups.empty() ? -1 : chance.below(6);
    quirks.ignores_the_victim = oddity == 0;
    quirks.of_another_cluster = oddity == 1;
    if (oddity == 2) quirks.undiscovered_after = chance.up_to(scenario.length);
    groups.push_back(group);
  }
}

void make_nodes_differ(TestScenario& scenario, Chance& chance) {
  for (const GroupSpec& group : scenario.groups) {
    GroupQuirks& quirks = scenario.quirks[group.id];
    quirks.device_delay = chance.pick<Duration>({0s, 0s, 0s, 10min});
    quirks.boot_taint_time = chance.pick<Duration>({0s, 0s, 30s, 10min});
    if (&group != &scenario.groups.front() && chance.one_in(3))
      quirks.missing_cpu = group.node.capacity.cpu - Quantity::units(2);
  }
  for (Arrival& arrival : scenario.arrivals) {
    // The jobs of a scale set are all alike.
    arrival.needs_device =
        arrival.is_runner ? arrival.tasks.front().request.cpu > Quantity::units(2) : chance.one_in(3);
  }
}

// The cloud's faults are then the neighbour's affair, and its model is too simple for them.
void hand_over_to_neighbour(TestScenario& scenario, std::vector<std::string> flags) {
  scenario.has_neighbour = scenario.has_webhook = scenario.cloud_names_clusters = true;
  scenario.quirks.clear();
  Faults& faults = scenario.faults;
  faults.cloud_error = faults.bad_launch = faults.late_registration = faults.other_name = faults.replacement = 0;
  faults.node_outage = faults.sick_node = faults.interruption = 0;
  faults.lags.view_lag = faults.lags.delete_time = faults.cloud_outage_every = faults.retire_every = {};
  std::erase_if(flags, [](const std::string& flag) {
    return flag.starts_with("--retire-nodes") || flag.starts_with("--max-node-age");
  });
  flags.emplace_back("--retire-nodes");
  scenario.policy = policy_from_flags(std::move(flags), "none");
}

}  // namespace

Policy policy_from_flags(std::vector<std::string> flags, std::string_view provider) {
  ControllerFlags parsed;
  Command command{.run = [] {}};
  parsed.add_to(command);
  flags.push_back(fmt::format("--cloud-provider={}", provider));  // it is named, and never made
  command.settle(*parse_command_line(command, std::move(flags)).command);
  return parsed.options().policy;
}

TestScenario rough_scenario(std::uint64_t seed, Duration length) {
  Chance chance{seed};
  TestScenario scenario{{.seed = seed, .length = length, .task_timeout = 2h}};
  add_random_groups(scenario, chance);
  scenario.cloud_names_clusters = !chance.one_in(3);
  scenario.scheduler_packs = chance.one_in(4);
  scenario.has_webhook = !chance.one_in(4);
  scenario.faults = random_faults(chance);
  scenario.replicas = chance.one_in(4) ? 2 : 1;
  const std::vector<std::string> flags = random_flags(chance);
  scenario.policy = policy_from_flags(flags);
  for (int left = chance.below(3); left > 0; --left) {
    scenario.services.push_back({1 + chance.below(3), chance.pick({0, 1, 1, 2}), chance.pick({0, 0, 0, -5})});
  }
  const Traffic traffic{.shape = chance.pick({Shape::Steady, Shape::Tides, Shape::Bursts}),
                        .mean_gap = chance.pick<Duration>({6min, 15min}),
                        .max_cores = 4,
                        .pipelines = chance.pick({0.0, 0.2}),
                        .tolerant = chance.pick({0.0, 0.3}),
                        .runners = chance.pick({0.0, 0.3}),
                        .urgent = chance.pick({0.0, 0.0, 0.1})};
  scenario.arrivals = arrivals(traffic, length, chance);
  if (chance.one_in(5)) {
    for (Arrival& arrival : scenario.arrivals) arrival.declared = Declared::Nothing;
  }
  for (Arrival& arrival : scenario.arrivals) {
    for (Task& task : arrival.tasks) task.job = "build";
  }
  make_nodes_differ(scenario, chance);
  if (seed % 5 == 0) hand_over_to_neighbour(scenario, flags);
  return scenario;
}

}  // namespace stepdown::simulation
