#include "core/profiles/learner.hpp"

#include "tests/unit/support/print.hpp"
#include "tests/unit/support/runs.hpp"

namespace stepdown {
namespace {

struct Learning {
  template <class... Pods>
  void see(Duration later, const Pods&... pods) {
    learner.observe(objects_of(pods...), kNow + later);
  }

  Learner learner;
};

TEST_CASE_FIXTURE(Learning, "a build's duration is recorded under its job when it ends, and not while it waits") {
  const ProfileKey lint{"default", Subject::Job, "service/lint"};
  const PodPtr build = a_task("one", "lint").aged(1min).on("a");
  see(0s, build, a_task("two", "lint"));
  see(2min, build);
  CHECK(learner.profiles().find(lint) == nullptr);
  see(3min);
  CHECK(learner.profiles().find(lint)->builds == std::vector<BuildRecord>{{3min, BuildUsage::of(*build)}});
  CHECK(learner.all_builds().mean_left(1min, 1) == 2min);
}

TEST_CASE_FIXTURE(Learning, "only the latest 2,000 builds count toward the durations of all") {
  see(0s, a_build("long").aged(9h).on("a"));
  Objects many;
  for (int build = 0; build < 2000; ++build) add(many, PodPtr{a_build(std::to_string(build)).aged(2min).on("a")});
  learner.observe(many, kNow);
  CHECK(learner.all_builds().mean_left(0s, 1) == 9h);
  see(0s);
  CHECK(learner.all_builds().mean_left(0s, 1) == 2min);
}

TEST_CASE_FIXTURE(Learning, "a build that is bound, then created, then running is one record") {
  const auto in = [](Phase phase, bool never_started) -> PodPtr {
    return a_task("one", "lint").on("a").with([&](Pod& pod) {
      pod.phase = phase;
      pod.never_started = never_started;
      pod.started = never_started || phase == Phase::Running ? std::optional{kNow} : std::nullopt;
    });
  };
  see(0s, in(Phase::Pending, false));
  see(10s, in(Phase::Pending, true));
  see(20s, in(Phase::Running, false));
  see(30s);
  CHECK(learner.profiles().find({"default", Subject::Job, "service/lint"})->builds.size() == 1);
}

TEST_CASE_FIXTURE(Learning, "a runner is a build only from when it has a job") {
  const auto see_runner = [&](Duration later, bool has_job) {
    Objects objects = objects_of(a_build("r").owner("EphemeralRunner", "r").on("a").with([](Work& work) {
      work = {.engine = Engine::Arc, .role = Role::Runner, .job = "linux"};
    }));
    objects.runners.push_back(std::make_shared<const Runner>(Runner{"default", "r", "uid", "1", has_job}));
    learner.observe(objects, kNow + later);
  };
  const ProfileKey linux_set{"default", Subject::Job, "linux"};
  see_runner(0s, false);
  SUBCASE("one that is dismissed") {
    see(1min);
    CHECK(learner.profiles().find(linux_set) == nullptr);
  }
  SUBCASE("one that gets a job") {
    see_runner(1h, true);
    see_runner(63min, true);
    see(64min);
    CHECK(learner.profiles().find(linux_set)->builds.at(0).duration == 3min);
  }
}

}  // namespace
}  // namespace stepdown
