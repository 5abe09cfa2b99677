#include "core/scaledown/removal.hpp"

#include "core/model/overloaded.hpp"
#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

std::string words(const RemovalStep& step) {
  using Text = std::string;
  return match(
      step, [](step::TaintAndCordon) { return Text{"mark"}; }, [](step::Delete) { return Text{"delete"}; },
      [](step::Untaint) { return Text{"unmark"}; },
      [](step::Recheck look) { return look.after > 0s ? "look in " + format_duration(look.after) : "look"; },
      [](const step::Evict& evict) {
        Text text = "evict";
        for (const auto& [pod, grace] : evict.evictions)
          text += fmt::format(" {}/{}", pod->name, format_duration(grace));
        return text;
      },
      [](const step::End& end) { return fmt::format("{}: {}", name_of(end.result.end), end.result.why); });
}

PodBuilder ending(PodBuilder pod) {
  return pod.with([](Pod& each) { each.deletion_deadline = kNow + 30s; });
}

// The removal of the node "a", which bears our taint.
struct Removing {
  NodeBuilder node = a_node("a").taint("ToBeDeletedByClusterAutoscaler=1:NoSchedule");
  RemovalOrder order{.node = "a", .node_uid = "uid-a"};
  RemovalPolicy policy;
  Time now = kNow;
  std::optional<Removal> made;

  // Made on first use, from the order and the policy as they are then.
  Removal& removal() { return made ? *made : made.emplace(order, policy, -10, now); }
  std::string look(const All<Pod>& pods = {}) { return words(removal().looked(NodePtr{node}.get(), pods, now)); }
  std::string evicted(const Fault& refusal = {}) { return words(removal().evicted(refusal)); }
  // How it ends, after a step that must be to undo it.
  std::string undone(const std::string& step) {
    REQUIRE(step == "unmark");
    return words(removal().unmarked());
  }
};

TEST_CASE_FIXTURE(Removing, "an empty node is marked, looked at after a wait and once more, and deleted") {
  CHECK(words(removal().first_step()) == "mark");
  CHECK(words(removal().marked({})) == "look in 5s");
  CHECK(look({a_daemon("agent")}) == "look");
  CHECK(look({a_daemon("agent")}) == "delete");
  CHECK(words(removal().deleted(outcome::Done{})) == "Removed: ");
}

TEST_CASE_FIXTURE(Removing, "a drain evicts its pods, waits for them to go, and evicts DaemonSet pods last") {
  order.evictions = {"uid-web"};
  const PodPtr stays = a_daemon("cni").with([](PodTraits& traits) { traits.evict_daemon = false; });
  CHECK(look({a_pod("web"), a_daemon("logs"), stays}) == "evict web/30s");
  CHECK(evicted() == "look in 5s");
  CHECK(look({ending(a_pod("web")), a_daemon("logs"), stays}) == "look in 5s");
  CHECK(look({a_daemon("logs"), stays}) == "evict logs/30s");
  CHECK(evicted("no one waits for a DaemonSet's pod") == "look");
  CHECK(look({a_daemon("logs"), stays}) == "look");
  CHECK(look({a_daemon("logs"), stays}) == "delete");
}

TEST_CASE_FIXTURE(Removing, "a build that arrives at any point calls it off") {
  order.evictions = {"uid-web"};
  All<Pod> pods{a_build("ci").priority(-100)};
  SUBCASE("during the wait") { pods.push_back(a_pod("web")); }
  SUBCASE("during the drain") { CHECK(look({a_pod("web")}) == "evict web/30s"); }
  SUBCASE("just before the delete") { CHECK(look() == "look"); }
  CHECK(undone(look(pods)) == "Aborted: default/ci is a running build");
}

TEST_CASE_FIXTURE(Removing, "so does any other change that the plan did not allow for") {
  order.evictions = {"uid-web"};
  SUBCASE("a pod") { CHECK(undone(look({a_pod("new")})) == "Aborted: default/new is on it, and was not in the plan"); }
  SUBCASE("an annotation on a pod") {
    const PodPtr web = a_pod("web").with([](PodTraits& traits) { traits.safe_to_evict = SafeToEvict::No; });
    CHECK(undone(look({web})) == "Aborted: default/web is annotated safe-to-evict: \"false\"");
  }
  SUBCASE("an annotation on the node") {
    node.annotation("karpenter.sh/do-not-disrupt", "true");
    CHECK(undone(look()) == "Aborted: it is now annotated karpenter.sh/do-not-disrupt");
  }
  SUBCASE("the taint is gone") {
    node = a_node("a");
    CHECK(undone(look()) == "Aborted: its deletion taint was taken off");
  }
}

TEST_CASE_FIXTURE(Removing, "another node of the same name is neither deleted nor unmarked") {
  node.with([](Node& each) { each.uid = "successor"; });
  CHECK(look() == "Aborted: the node is gone");
}

TEST_CASE_FIXTURE(Removing, "a resumed removal marks nothing, and evicts nothing") {
  order.resumed = true;
  CHECK(words(removal().first_step()) == "look in 5s");
  CHECK(look({a_pod("web")}) == "unmark");
}

TEST_CASE_FIXTURE(Removing, "a refused eviction is tried again until its time is up") {
  order.evictions = {"uid-web"};
  for (const Duration pause : {policy.eviction_time - 1s, Duration{1s}}) {
    CHECK(look({a_pod("web")}) == "evict web/30s");
    CHECK(evicted("the budget has no room") == "look in 5s");
    now += pause;
  }
  CHECK(undone(look({a_pod("web")})) == "FailedToEvict: the budget has no room");
}

TEST_CASE_FIXTURE(Removing, "a pod that outlasts its grace period fails the drain, unless no kubelet could report") {
  order.evictions = {"uid-web"};
  now += 61s;
  SUBCASE("ready") {
    CHECK(undone(look({ending(a_pod("web"))})) == "FailedToEvict: default/web did not end within its grace period");
  }
  SUBCASE("unready") {
    node.unready();
    CHECK(look({ending(a_pod("web"))}) == "look");
  }
}

TEST_CASE_FIXTURE(Removing, "priority bands go lowest first, each with its own cap on grace") {
  order.evictions = {"uid-low", "uid-mid", "uid-high"};
  policy.bands = {{0, 10s}, {1000, 0s}};
  const PodPtr high = a_pod("high").priority(1000);
  CHECK(look({high, a_pod("low").priority(-5), a_pod("mid").priority(999)}) == "evict low/10s mid/10s");
  CHECK(look({high, ending(a_pod("mid").priority(999))}) == "look in 5s");
  CHECK(look({high}) == "evict high/30s");
}

TEST_CASE_FIXTURE(Removing, "an annotation delays the delete for a limited time") {
  node.annotation("delay-deletion.cluster-autoscaler.kubernetes.io/logs", "");
  CHECK(look() == "look");
  now += policy.deletion_delay_timeout - 1s;
  CHECK(look() == "look in 5s");
  now += 1s;
  CHECK(look() == "delete");
}

TEST_CASE_FIXTURE(Removing, "a build is given up only while its node stays unready") {
  order.lost_builds = {"uid-ci"};
  const NodeBuilder recovered = node;
  node.unready();
  CHECK(look({a_build("ci")}) == "look");
  SUBCASE("it does") {
    CHECK(look({a_build("ci")}) == "delete");
    CHECK(std::get<step::End>(removal().deleted(outcome::Done{})).result.lost_builds.size() == 1);
  }
  SUBCASE("it recovers") {
    node = recovered;
    CHECK(undone(look({a_build("ci")})) == "Aborted: default/ci is a running build");
  }
}

TEST_CASE_FIXTURE(Removing, "a failed call undoes the marks, unless the cloud may be deleting the node") {
  SUBCASE("marking") { CHECK(undone(words(removal().marked("timed out"))) == "FailedToMark: timed out"); }
  SUBCASE("looking") {
    CHECK(words(removal().could_not_look("refused", now + 1min)) == "look in 5s");
    CHECK(undone(words(removal().could_not_look("refused", now + 3min))) == "FailedToEvict: refused");
  }
  SUBCASE("a refused delete") {
    CHECK(words(removal().deleted(outcome::Failed{{"Denied", "no right"}})) == "unmark");
    CHECK(words(removal().unmarked()) == "FailedToDelete: no right");
  }
  SUBCASE("an outdated delete") { CHECK(words(removal().deleted(outcome::Outdated{})) == "unmark"); }
  SUBCASE("a lost reply") { CHECK(words(removal().deleted(outcome::Unknown{{"Timeout", "lost"}})) == "InDoubt: lost"); }
}

}  // namespace
}  // namespace stepdown
