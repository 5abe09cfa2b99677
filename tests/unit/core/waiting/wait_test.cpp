#include "core/waiting/wait_tracker.hpp"
#include "tests/unit/support/passes.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

struct Waiting : Passes {
  // "cause group: message" of the oldest pending pod.
  std::string why() {
    pass();
    const WaitSummary& reason = plan.waits.at(0).reason;
    return fmt::format("{} {}: {}", name_of(reason.cause), reason.group, reason.message);
  }
  std::vector<EndedWait> track(Duration after) {
    pass(after);
    return tracker.observe(plan.newly_bound_builds, plan.waits, plan.cluster, now);
  }

  WaitTracker tracker;
};

PodBuilder new_build(const std::string& name = "build") { return a_build(name).cpu("3").aged(0s); }

PodBuilder started(PodBuilder build, const Symbol& node, Time time) {
  return build.on(node).with([time](Pod& pod) { pod.started = time; });
}

}  // namespace

TEST_CASE_FIXTURE(Waiting, "a pod waits for a boot from the purchase until its node comes") {
  group("ci");
  put(new_build());
  CHECK(why() == "boot ci: a node of the group ci is on its way");
  CHECK(why() == "boot ci: a node of the group ci is on its way");
}

TEST_CASE_FIXTURE(Waiting, "only the groups that would suit a pod explain its wait") {
  group("ci", 0);
  group("gpu", 10, a_node("blueprint").taint("gpu:NoSchedule"));
  memory.cluster.back_off("gpu", {"OTHER", "no stock"}, policy.cluster, now);
  put(new_build());
  CHECK(why() == "group_full ci: the group ci is at its maximum of 0");
}

TEST_CASE_FIXTURE(Waiting, "a fault counts for more than a full group, and a quota is told from other faults") {
  group("dear", 0);
  group("spot");
  put(new_build());
  SUBCASE("stock") {
    memory.cluster.back_off("spot", {"RESOURCE_POOL_EXHAUSTED", "no stock"}, policy.cluster, now);
    CHECK(why() == "backoff spot: the group dear is at its maximum of 0 and the group spot is backed off (no stock)");
  }
  SUBCASE("quota") {
    memory.cluster.back_off("spot", {"QUOTA_EXCEEDED", "CPUS"}, policy.cluster, now);
    CHECK(why().starts_with("quota spot: "));
  }
}

TEST_CASE_FIXTURE(Waiting, "a limit on the cluster is a quota") {
  group("ci");
  policy.cluster.limits.max[kCpu] = Quantity::units(2);
  put(new_build());
  CHECK(why() == "quota ci: the group ci does not grow (max cluster cpu limit reached)");
}

TEST_CASE_FIXTURE(Waiting, "some pods wait for no group") {
  group("ci");
  join("ci", a_node("a"));
  put(a_build("running").cpu("4").label("run", "7").on("a"));
  const auto cause_of = [&](const PodPtr& pod) {
    put(pod);
    pass();
    return name_of(plan.waits.at(0).reason.cause);
  };
  CHECK(cause_of(new_build().near("run=7")) == "pinned");
  CHECK(cause_of(new_build().cpu("64")) == "no_room");
  CHECK(cause_of(new_build().priority(-100)) == "no_room");
  CHECK(cause_of(new_build().with([](Pod& pod) { pod.scheduling = Scheduling::Gated; })) == "gated");
  CHECK(cause_of(new_build().with([](Pod& pod) { pod.scheduling = Scheduling::Untried; })) == "scheduler");
}

TEST_CASE_FIXTURE(Waiting, "a wait is told spell by spell, and counted once") {
  group("ci", 0);
  put(new_build());
  CHECK(track(10s).empty());
  cloud.groups[0].max = 1;
  CHECK(track(9min - 10s).empty());
  join("ci", a_node("a"));
  put(started(new_build(), "a", now + 2min));

  const std::vector<EndedWait> ended = track(2min + 7s);

  REQUIRE(ended.size() == 1);
  CHECK(ended[0].story() ==
        "default/build waited 11m for a (9m group_full: the group ci is at its maximum of 0; "
        "2m boot: a node of the group ci is on its way)");
  CHECK(ended[0].cause() == WaitCause::GroupFull);
  CHECK(ended[0].group == Symbol{"ci"});
  CHECK(track(10s).empty());
}

TEST_CASE_FIXTURE(Waiting, "a build that was never seen pending counts, unless it ran before the first pass") {
  group("ci");
  join("ci", a_node("a"));
  put(a_build("old").on("a"));
  CHECK(track(0s).empty());
  put(started(new_build(), "a", kNow + 1s));
  put(started(new_build("slow clock"), "a", kNow - 1h));
  put(started(new_build("fast clock"), "a", kNow + 1h));
  put(a_pod("web").on("a"));

  std::vector<Duration> lengths;
  for (const EndedWait& ended : track(10s)) lengths.push_back(ended.length());

  CHECK(lengths == std::vector<Duration>{1s, 0s, 10s});
}

TEST_CASE_FIXTURE(Waiting, "a build that gives up has waited too") {
  group("ci", 0);
  put(new_build());
  CHECK(track(1h).empty());
  objects.pods.clear();
  CHECK(track(10s).at(0).story().starts_with("default/build waited 1h and was not seen to get a node (1h group_full"));
}

}  // namespace stepdown
