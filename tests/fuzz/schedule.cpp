#include "core/schedule/schedule.hpp"

#include "tests/fuzz/target.hpp"

void stepdown::fuzz(std::string_view input) {
  const Schedule schedule = Schedule::parse(input);
  insist(Schedule::parse(schedule.str()) == schedule);

  // No schedule is empty. No zone changed its clocks in this week, which begins on 6 July 2020.
  const Time monday{std::chrono::sys_days{std::chrono::July / 6 / 2020}};
  Time time = monday;
  while (time < monday + std::chrono::weeks{1} && !schedule.contains(time)) time += 1min;
  insist(schedule.contains(time));
}
