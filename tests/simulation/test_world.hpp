#pragma once

#include "tests/simulation/test_scenario.hpp"

namespace stepdown::simulation {

// What the faults and the audits share.
struct TestWorld : World {
  explicit TestWorld(const TestScenario& played) : World(played), scenario(played) {
    set_faults(played.faults);
    on_pass = [this](const Report& report) {
      last_leading_pass = clock.now();
      if (!report.plan.halt) last_acting_pass = clock.now();
      scenario.on_pass(report);
    };
  }

  void set_faults(const Faults& from_now) {
    faults = from_now;
    lags = from_now.lags;
  }

  [[nodiscard]] const GroupQuirks& quirks_of(const Symbol& group) const {
    static const GroupQuirks none;
    const auto found = scenario.quirks.find(group);
    return found != scenario.quirks.end() ? found->second : none;
  }

  void promise_broken(std::string_view how) {
    findings.broken_promises.push_back(fmt::format("at {}: {}", format_duration(clock.now() - scenario.start), how));
  }

  void excuse(Excuse why) { ++findings.excuses[why]; }

  // A launch, a call or a node has failed, and goes on failing for so long.
  void note_cloud_fault(Duration length = {}) { faulty_until = std::max(faulty_until, clock.now() + length); }

  const TestScenario& scenario;
  Faults faults;
  Findings findings;
  Time last_write = scenario.start;  // by the controller
  Time last_build = scenario.start;
  Time last_leading_pass = scenario.start;
  Time last_acting_pass = scenario.start;  // that was not halted
  Time faulty_until;
  Time clock_wrong_until;
  int nodes_made_sick = 0;
};

}  // namespace stepdown::simulation
