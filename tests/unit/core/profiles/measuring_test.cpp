#include "core/profiles/failure_log.hpp"
#include "core/profiles/learner.hpp"
#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

// Its author asked for 4Gi.
PodBuilder a_sized_build(Failure failure = Failure::None, Duration age = 0s) {
  return a_build("unit-1")
      .annotation("stepdown.dev/job", "unit")
      .cpu("2")
      .memory("1Gi")
      .aged(age)
      .on("a")
      .with([](PodTraits& traits) {
        traits.memory_given_back = "3Gi"_q;
        traits.authored = Shared{AuthoredPod{{{{"main"}, {"db"}}}}};
      })
      .with([&](Pod& pod) { pod.failure = failure; });
}

struct Measuring {
  // A pass, 15 s after the last.
  void pass(Objects objects = {}) {
    now += 15s;
    for (const PodPtr& pod : objects.pods) log.note(pod, now);
    harmed += log.add_to(objects, now).size();
    learner.observe(objects, now);
  }
  void read(Quantity cpu, Quantity memory, std::optional<Time> at = {}) {
    Objects objects = objects_of(a_sized_build());
    objects.usage.push_back(std::make_shared<const PodUsage>(
        PodUsage{"default", "unit-1", at.value_or(now), {{"main", cpu, memory}, {"db", {}, beside}}}));
    pass(objects);
  }
  [[nodiscard]] BuildUsage only_record() const {
    const Profile* profile = learner.profiles().find({"default", Subject::Job, "unit"});
    REQUIRE(profile != nullptr);
    REQUIRE(profile->builds.size() == 1);
    return profile->builds[0].usage;
  }

  Quantity beside;  // the memory that a second container uses
  Time now = kNow;
  FailureLog log{kNow};
  Learner learner;
  std::size_t harmed = 0;
};

}  // namespace

TEST_CASE_FIXTURE(Measuring, "a build is recorded with its mean cpu and peak memory, under its author's request") {
  read("1"_q, "100Mi"_q);
  read("3"_q, "900Mi"_q);
  read("3"_q, "900Mi"_q, now - 15s);
  read("500m"_q, "200Mi"_q);
  pass();
  CHECK(only_record().used == Size{1500, 900});
  CHECK(only_record().requested == Size{2000, 4096});
  CHECK(only_record().given == Size{2000, 1024});
}

TEST_CASE_FIXTURE(Measuring, "each container is recorded, with the room of the build's node") {
  beside = "200Mi"_q;
  for (int i = 0; i < 3; ++i) read("2"_q, "3500Mi"_q);
  pass(objects_of(a_node("a"), a_daemon("logs").cpu("100m").memory("1Gi").on("a")));
  const PodRecord& pod = learner.profiles().find({"default", Subject::Job, "unit"})->pods.at(0);
  CHECK(pod.used.get("main") == Size{2000, 3500});
  CHECK(pod.used.get("db").mebibytes == 200);
  CHECK(pod.room == Size{3900, 15 << 10});
  CHECK(only_record().missed_percent == 0);
  pass(objects_of(a_node("a")));
  CHECK(learner.node_rooms().kinds({}) == std::vector<Size>{{4000, 16 << 10}});
}

TEST_CASE_FIXTURE(Measuring, "one reading far above the others may have missed the top") {
  for (const Quantity memory : {"30Mi"_q, "150Mi"_q, "30Mi"_q}) read("1"_q, memory);
  pass();
  CHECK(only_record().missed_percent == 25);
}

TEST_CASE_FIXTURE(Measuring, "readings that say too little are not used") {
  SUBCASE("too few") {
    for (int i = 0; i < 2; ++i) read("1"_q, "1Gi"_q);
  }
  SUBCASE("none for most of its time") {
    for (int i = 0; i < 3; ++i) read("1"_q, "1Gi"_q);
    for (int i = 0; i < 5; ++i) pass(objects_of(a_sized_build()));
  }
  SUBCASE("of an earlier pod with its name") {
    for (int i = 0; i < 5; ++i) read("1"_q, "1Gi"_q, kNow - 1h + i * 15s);
  }
  pass();
  CHECK(only_record().used == Size{});
}

TEST_CASE_FIXTURE(Measuring, "an OOM kill is recorded and reported once, whenever it is heard of") {
  const PodPtr killed = a_sized_build(Failure::OomKilled);
  SUBCASE("while the pod runs on") {
    pass(objects_of(killed));
    CHECK(only_record().failure == Failure::OomKilled);
  }
  SUBCASE("after the pod has gone") {
    pass(objects_of(a_sized_build()));
    pass();
  }
  SUBCASE("of a pod that no pass saw") {}
  for (int i = 0; i < 2 * FailureLog::kPassesListed; ++i) {
    log.note(killed, now);
    pass();
  }
  CHECK(only_record().failure == Failure::OomKilled);
  CHECK(harmed == 1);
}

TEST_CASE_FIXTURE(Measuring, "sizing is not blamed for an OOM kill if it lowered only cpu") {
  pass(objects_of(a_sized_build(Failure::OomKilled).with([](PodTraits& traits) {
    traits.cpu_given_back = "1"_q;
    traits.memory_given_back = {};
  })));
  CHECK(only_record().failure == Failure::OomKilled);
  CHECK(harmed == 0);
}

TEST_CASE_FIXTURE(Measuring, "harm to a build from before a restart is reported if the build was well after it") {
  pass(objects_of(a_sized_build(Failure::None, 1h)));
  pass(objects_of(a_sized_build(Failure::OomKilled, 1h)));
  CHECK(harmed == 1);
}

TEST_CASE_FIXTURE(Measuring, "harm from before a restart is recorded, but not reported again") {
  log.note(a_sized_build(Failure::Evicted, 1h), now);
  pass();
  CHECK(only_record().failure == Failure::Evicted);
  CHECK(harmed == 0);
}

}  // namespace stepdown
