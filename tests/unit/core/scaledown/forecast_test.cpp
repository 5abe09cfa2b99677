#include "core/scaledown/forecast.hpp"

#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

PodPtr run_of(const Symbol& task, Duration age, int number = 0) {
  return a_build(fmt::format("{}-{}", task, number)).label("tekton.dev/task", task).aged(age).on("a");
}

struct Forecaster {
  void saw_end(const Symbol& task, Duration length, int times) {
    for (int number = 0; number < times; ++number) {
      history.observe(std::array{run_of(task, length, number).get()}, kNow);
      history.observe({}, kNow + 1s);
    }
  }
  [[nodiscard]] Duration left(const PodPtr& build) const { return history.time_to_end(std::array{build.get()}, kNow); }

  BuildHistory history;
};

TEST_CASE_FIXTURE(Forecaster, "a build has as long left as earlier runs of its task had at its age") {
  saw_end("lint", 2min, 3);
  saw_end("release", 40min, 3);
  CHECK(left(run_of("lint", 30s)) == 90s);
  CHECK(left(run_of("release", 30min)) == 10min);
}

TEST_CASE_FIXTURE(Forecaster, "an unknown task is judged by all builds that outlived its age") {
  saw_end("lint", 2min, 10);
  saw_end("release", 40min, 10);
  CHECK(left(run_of("new", 1min)) == 20min);
  CHECK(left(run_of("new", 5min)) == 35min);
}

TEST_CASE_FIXTURE(Forecaster, "a build that has outlived all others is not expected to end soon") {
  saw_end("lint", 2min, 10);
  CHECK(left(run_of("lint", 4h)) == 2h);
}

TEST_CASE_FIXTURE(Forecaster, "old runs are forgotten") {
  saw_end("lint", 1h, 3);
  saw_end("lint", 2min, 2000);
  CHECK(left(run_of("lint", 0s)) == 2min);
}

}  // namespace
}  // namespace stepdown
