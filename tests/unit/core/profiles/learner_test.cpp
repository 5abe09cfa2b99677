#include "core/profiles/learner.hpp"

#include "core/profiles/summary.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/runs.hpp"

namespace stepdown {
namespace {

struct Learning {
  template <class... Pods>
  void see(Duration later, const Pods&... pods) {
    const Objects objects = objects_of(pods...);
    learner.observe(objects, find_live_runs(objects.pods), kNow + later);
  }
  [[nodiscard]] RunRecord service() const {
    return merged_runs(*learner.profiles().find({"default", Subject::Run, "service"})).value();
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

TEST_CASE_FIXTURE(Learning, "a run's demand is known while it runs, and counts followers that wait") {
  const PodPtr anchor = an_assistant("one").on("a");
  see(0s, anchor, a_task("one", "unit").cpu("3").on("a"), a_task("one", "image").cpu("4"));
  see(1min, anchor, a_task("one", "e2e").cpu("6").on("a"));
  CHECK(service().demand == Demand{{Quantity::units(6)}, {Quantity::units(7)}});
  CHECK_FALSE(service().ended);
  see(2min);
  CHECK(service() == RunRecord{{{Quantity::units(6)}, {Quantity::units(7)}}, true});
}

TEST_CASE_FIXTURE(Learning, "a demand that has fallen is forgotten in time") {
  for (int run = 0; run <= static_cast<int>(kMaxRunRecords); ++run) {
    const std::string name = std::to_string(run);
    see(run * 1min, an_assistant(name).on("a"), a_task(name, "unit").cpu(run == 0 ? "8" : "2").on("a"));
  }
  CHECK(service().demand.peak.cpu == Quantity::units(8));
  see(1h);
  CHECK(service().demand.peak.cpu == Quantity::units(2));
}

TEST_CASE("a follower joins no anchor of another namespace") {
  const Objects objects = objects_of(an_assistant("one").on("a"), a_task("one", "unit").in("other").cpu("3"));
  CHECK(find_live_runs(objects.pods).at(0).followers == 0);
}

}  // namespace
}  // namespace stepdown
