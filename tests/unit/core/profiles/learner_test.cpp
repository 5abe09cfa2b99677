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

}  // namespace
}  // namespace stepdown
