#include "core/scaledown/drain_rules.hpp"

#include "core/model/overloaded.hpp"
#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

struct Drain {
  Objects objects = objects_of(Workload{"ReplicaSet", "default", "app", 2}, Workload{"DaemonSet", "default", "agent"},
                               Workload{"ReplicaSet", "kube-system", "app", 2});
  DrainPolicy policy;

  // "moved", "dropped", "goes with its node", or what blocks it.
  [[nodiscard]] std::string fate_of(const PodPtr& pod) const {
    Budgets budgets{objects.budgets};
    return std::string{match(
        DrainRules{objects.workloads, budgets, policy, -10, kNow}.fate_of(*pod),
        [](fate::GoesWithNode) -> std::string_view { return "goes with its node"; },
        [](fate::Dropped) -> std::string_view { return "dropped"; },
        [](fate::Moved) -> std::string_view { return "moved"; },
        [](const BlockingPod& blocker) { return name_of(blocker.reason); })};
  }
};

PodBuilder marked(PodBuilder pod, SafeToEvict mark) {
  return pod.with([&](PodTraits& traits) { traits.safe_to_evict = mark; });
}

TEST_CASE_FIXTURE(Drain, "a build blocks whatever its priority or owner, until it ends or is marked safe to evict") {
  CHECK(fate_of(a_build("b")) == "RunningBuild");
  CHECK(fate_of(a_build("b").priority(-100)) == "RunningBuild");
  CHECK(fate_of(a_build("b").ownerless()) == "RunningBuild");
  CHECK(fate_of(a_build("b").with([](Pod& pod) { pod.deletion_deadline = kNow; })) == "RunningBuild");
  CHECK(fate_of(a_pod("p").label("app.kubernetes.io/component", "affinity-assistant")) == "RunningBuild");
  CHECK(fate_of(marked(a_pod("p"), SafeToEvict::OnCompletion)) == "RunningBuild");
  CHECK(fate_of(a_build("b").with([](Pod& pod) { pod.phase = Phase::Finished; })) == "goes with its node");
  CHECK(fate_of(marked(a_build("b"), SafeToEvict::Yes)) == "moved");
}

TEST_CASE_FIXTURE(Drain, "some pods have no say") {
  CHECK(fate_of(a_daemon("d")) == "goes with its node");
  CHECK(fate_of(marked(a_daemon("d"), SafeToEvict::No)) == "goes with its node");
  CHECK(fate_of(a_pod("p").ownerless().with([](PodTraits& traits) { traits.mirror = true; })) == "goes with its node");
  CHECK(fate_of(a_pod("p").ownerless().priority(-11)) == "goes with its node");
  CHECK(fate_of(a_pod("p").ownerless().priority(-10)) == "NotReplicated");

  const auto overdue_by = [](Duration time) {
    return a_pod("p").ownerless().with([&](Pod& pod) { pod.deletion_deadline = kNow - time; });
  };
  CHECK(fate_of(overdue_by(60s)) == "NotReplicated");
  CHECK(fate_of(overdue_by(61s)) == "goes with its node");
}

TEST_CASE_FIXTURE(Drain, "annotations protect a pod") {
  const auto protected_for = [](Duration time) {
    return a_pod("p").aged(1h).with([&](PodTraits& traits) { traits.do_not_disrupt = time; });
  };
  CHECK(fate_of(marked(a_pod("p"), SafeToEvict::No)) == "NotSafeToEvictAnnotation");
  CHECK(fate_of(protected_for(Duration::max())) == "DoNotDisruptAnnotation");
  CHECK(fate_of(protected_for(2h).priority(-100)) == "DoNotDisruptAnnotation");
  CHECK(fate_of(protected_for(1h)) == "moved");
}

TEST_CASE_FIXTURE(Drain, "a pod moves only if something will make it again") {
  CHECK(fate_of(a_pod("p")) == "moved");
  CHECK(fate_of(a_pod("p").ownerless()) == "NotReplicated");
  CHECK(fate_of(marked(a_pod("p").ownerless(), SafeToEvict::Yes)) == "dropped");
  CHECK(fate_of(a_pod("p").owner("Rollout", "app")) == "NotReplicated");
  policy.skip_custom_controllers = false;
  CHECK(fate_of(a_pod("p").owner("Rollout", "app")) == "moved");
}

TEST_CASE_FIXTURE(Drain, "an engine's service moves, though its controller is a custom one") {
  const auto service = [](Work& work) { work.role = Role::Service; };
  CHECK(fate_of(a_pod("listener").owner("AutoscalingListener", "linux").with(service)) == "moved");
  CHECK(fate_of(a_pod("listener").ownerless().with(service)) == "NotReplicated");
}

TEST_CASE_FIXTURE(Drain, "an owner is found by kind, namespace and name, where owners are at hand") {
  for (const PodPtr orphan :
       {a_pod("p").owner("ReplicaSet", "gone"), a_pod("p").owner("StatefulSet", "app"), a_pod("p").in("other")}) {
    policy.owners_at_hand = true;
    CHECK(fate_of(orphan) == "ControllerNotFound");
    policy.owners_at_hand = false;
    CHECK(fate_of(orphan) == "moved");
  }
}

TEST_CASE_FIXTURE(Drain, "a ReplicaSet needs the least number of replicas") {
  policy.min_replicas = 2;
  CHECK(fate_of(a_pod("p")) == "moved");
  policy.min_replicas = 3;
  CHECK(fate_of(a_pod("p")) == "MinReplicasReached");
}

TEST_CASE_FIXTURE(Drain, "a young system pod blocks") {
  PodBuilder pod = a_pod("dns").in("kube-system").aged(1min);
  CHECK(fate_of(pod) == "UnmovableKubeSystemPod");
  SUBCASE("until it is old") { pod.aged(policy.system_pod_timeout + 1s); }
  SUBCASE("unless it has a budget") { add(objects, DisruptionBudget{"kube-system", "dns", Selector{}}); }
  SUBCASE("unless it is marked safe") { pod = marked(pod, SafeToEvict::Yes); }
  SUBCASE("unless the flag says otherwise") { policy.skip_system_pods = false; }
  CHECK(fate_of(pod) == "moved");
}

TEST_CASE_FIXTURE(Drain, "local storage blocks") {
  PodBuilder pod = a_pod("p").with([](PodTraits& traits) { traits.local_volume = "cache"; });
  CHECK(fate_of(pod) == "LocalStorageRequested");
  SUBCASE("unless the pod is marked safe") { pod = marked(pod, SafeToEvict::Yes); }
  SUBCASE("unless the flag says otherwise") { policy.skip_local_storage = false; }
  CHECK(fate_of(pod) == "moved");
}

TEST_CASE_FIXTURE(Drain, "no annotation frees a pod whose eviction or placement cannot be foreseen") {
  const auto safe = [] { return marked(a_pod("p"), SafeToEvict::Yes); };
  CHECK(fate_of(safe().with([](PodSpec& spec) { spec.scheduler = "volcano"; })) == "UnpredictablePlacement");
  CHECK(fate_of(safe().with([](PodSpec& spec) { spec.scheduler = "gke.io/optimize-utilization-scheduler"; })) ==
        fate_of(safe()));
  policy.default_filter_schedulers = {"packer"};
  CHECK(fate_of(safe().with([](PodSpec& spec) { spec.scheduler = "packer"; })) == fate_of(safe()));
  CHECK(fate_of(safe().with([](PodSpec& spec) { spec.unmodelled = "resource claims"; })) == "UnpredictablePlacement");
  CHECK(fate_of(safe().with([](PodTraits& traits) { traits.undecodable = true; })) == "UndecodablePod");
  add(objects, DisruptionBudget{"default", "one", Selector{}, 5});
  CHECK(fate_of(safe()) == "moved");
  add(objects, DisruptionBudget{"default", "two", Selector{}, 5});
  CHECK(fate_of(safe()) == "MultiplePdbs");
}

TEST_CASE_FIXTURE(Drain, "the shortcuts that a pass takes agree with the rules") {
  const auto protected_for_an_hour = [](PodTraits& traits) { traits.do_not_disrupt = 1h; };
  add(objects, DisruptionBudget{"default", "one", Selector::parse("tier=db"), 5});
  add(objects, DisruptionBudget{"default", "two", Selector::parse("tier=db"), 5});
  std::vector<PodPtr> pods;
  for (const PodBuilder& kind :
       {a_pod("p"), a_pod("p").ownerless(), marked(a_pod("p").ownerless(), SafeToEvict::Yes), a_daemon("p"),
        a_build("p"), a_pod("p").priority(-11), a_pod("p").label("tier", "db"), a_pod("p").in("other"),
        a_pod("p").in("kube-system"), a_pod("p").with(protected_for_an_hour),
        a_pod("p").with([](PodTraits& traits) { traits.mirror = true; })}) {
    for (const Duration age : {Duration{1min}, Duration{2h}}) {
      pods.push_back(PodBuilder{kind}.aged(age));
      pods.push_back(PodBuilder{kind}.aged(age).with([](Pod& pod) { pod.phase = Phase::Finished; }));
      pods.push_back(PodBuilder{kind}.aged(age).with([](Pod& pod) { pod.work_ended = kNow; }));
      pods.push_back(PodBuilder{kind}.aged(age).with([](Pod& pod) { pod.deletion_deadline = kNow - 1h; }));
    }
  }
  Budgets budgets{objects.budgets};
  const DrainRules rules{objects.workloads, budgets, policy, -10, kNow};
  std::size_t alike = 0;
  for (const PodPtr& pod : pods) {
    if (!std::holds_alternative<BlockingPod>(rules.fate_of(*pod)))
      CHECK(rules.goes_with_node(*pod) == (fate_of(pod) == "goes with its node"));
    for (const PodPtr& other : pods) {
      if (pod == other || !are_like_replicas(*pod, *other)) continue;
      ++alike;
      CHECK(fate_of(pod) == fate_of(other));
    }
  }
  CHECK(alike > 0);
}

}  // namespace
}  // namespace stepdown
