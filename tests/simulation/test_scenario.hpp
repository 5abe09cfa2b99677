#pragma once

#include "simulation/world.hpp"
#include "tests/simulation/excuses.hpp"

namespace stepdown::simulation {

struct GroupQuirks {
  bool ignores_the_victim = false;          // it ends its oldest instance, whichever is named
  bool picks_victims_when_lowered = false;  // a launch may be in flight
  bool of_another_cluster = false;
  std::optional<Duration> undiscovered_after;  // as if its tag were taken off

  // How each of its nodes differs from the template. The times run from its becoming Ready.
  Duration device_delay{};
  Duration boot_taint_time{};
  Quantity missing_cpu;

  [[nodiscard]] bool differs_from_template() const {
    return device_delay + boot_taint_time > 0s || !missing_cpu.is_zero();
  }
};

struct Faults {
  // Probabilities, for each call or each new machine.
  double api_error = 0;          // half of these calls have had their effect
  double cloud_error = 0;        // refused, hung, or done with the reply lost, perhaps minutes later
  double bad_launch = 0;         // out of stock, failed, or never registered
  double late_registration = 0;  // perhaps after the provision time
  double other_name = 0;         // its Node has no provider ID, or one that the cloud does not know
  double replacement = 0;        // by the cloud, unasked
  double node_outage = 0;        // some nodes come back
  double sick_node = 0;          // it stays Ready, and starts no pod for hours
  double interruption = 0;       // the cloud gives notice, and takes the machine two minutes later

  Lags lags;
  Duration kubelet_clock_error{};

  // On average; zero is never.
  Duration crash_every{};
  Duration rollout_every{};
  Duration failover_every{};
  Duration pause_every{};
  Duration retire_every{};  // someone asks for a node to be replaced
  Duration clock_step_every{};
  Duration cloud_outage_every{};
  Duration absence_every{};  // of every replica, for up to two hours

  // Whether the controller can lose sight of a command that has taken effect, or will.
  [[nodiscard]] bool hides_own_commands() const {
    return lags.view_lag > 30s || cloud_error > 0 || replacement > 0 ||
           crash_every + absence_every + rollout_every + failover_every > 0s;
  }
};

struct TestScenario : Scenario {
  Faults faults;                         // they stop when arrivals do
  std::map<Symbol, GroupQuirks> quirks;  // by group
  bool cloud_names_clusters = true;
  bool settles = true;  // it plays on until nothing changes, and checks what is left
  std::function<void(const Report&)> on_pass = [](const Report&) {};  // of the leader
};

// What the audits saw, and how often the promises were at stake.
struct Findings {
  std::vector<std::string> broken_promises;
  std::map<Excuse, int> excuses;
  int nodes_unlike_template = 0;
  int retirements = 0;
  int bookings = 0;
  int replacements = 0;
  int nodes_found_sick = 0;
  int interruptions = 0;
  int placeholders = 0;
  int crashes = 0;
  int failovers = 0;
  int pauses = 0;
};

struct TestResult : RunResult, Findings {};

// Plays it on the models that `stepdown simulate` uses, with its faults and every audit added.
[[nodiscard]] TestResult run_audited(const TestScenario& scenario);

}  // namespace stepdown::simulation
