#include "tests/unit/core/fit/judged.hpp"

namespace stepdown {
namespace {

TEST_CASE("cordons and taints") {
  const Objects objects =
      objects_of(a_node("cordoned").cordoned().taint("node.kubernetes.io/unschedulable:NoSchedule"),
                 a_node("soft").taint("spot:PreferNoSchedule"), a_node("tainted").taint("team=ci:NoExecute"));
  CHECK(fitting(objects, a_pod("p")) == "soft");
  CHECK(fitting(objects, a_pod("p").tolerates("team")) == "soft tainted");
  CHECK(fitting(objects, a_pod("p").tolerates()) == "cordoned soft tainted");
  CHECK(why_not(objects, a_pod("p"), "cordoned") == "Cordoned: the node is cordoned");
  CHECK(why_not(objects, a_pod("p"), "tainted") ==
        "UntoleratedTaint: the pod does not tolerate the taint team=ci:NoExecute");
}

TEST_CASE("node selectors and affinity") {
  const Objects objects = objects_of(a_node("bare"), a_node("new").label("gen", "7"), a_node("old").label("gen", "2"));
  const PodPtr picky = a_pod("p").selects("gen", "7");
  CHECK(why_not(objects, picky, "bare") == R"(MissingLabel: the node has no label gen, and the pod requires "7")");
  CHECK(why_not(objects, picky, "old") == R"(UnmatchedLabel: the label gen is "2", and the pod requires "7")");
  CHECK(fitting(objects, a_pod("p").node_affinity("gen>2")) == "new");
  CHECK(fitting(objects, a_pod("p").node_affinity("gen notin (7)")) == "bare old");
  const PodPtr either = a_pod("p").node_affinity("gen,gen<3").node_affinity("!gen");
  CHECK(fitting(objects, either) == "bare old");
  CHECK(why_not(objects, either, "new") == "UnmatchedNodeSelector: the pod's node affinity requires gen<3 or !gen");
}

TEST_CASE("a selector that cannot be parsed harms only what it is part of") {
  const Selector broken{{{"app", Operator::In, {}}}};
  const auto breaks_anti_affinity = [&](PodSpec& spec) { spec.anti_affinity.push_back({kHostnameLabel, broken}); };
  const auto breaks_node_affinity = [&](NodeRules& rules) { rules.affinity = NodeAffinity{{broken}}; };
  const Objects objects = objects_of(a_node("a"), a_pod("bound").with(breaks_anti_affinity).on("a"));
  CHECK(fitting(objects, a_pod("p")) == "a");
  CHECK(why_not(objects, a_pod("p").with(breaks_anti_affinity), "a").starts_with("InvalidSelector: "));
  CHECK(why_not(objects, a_pod("p").with(breaks_node_affinity), "a").starts_with("InvalidSelector: "));
  CHECK(fitting(objects, a_pod("p").with(breaks_node_affinity).node_affinity("!spot")) == "a");
}

TEST_CASE("room") {
  const Objects objects = objects_of(a_node("a").has(kPods, "2"), a_pod("hog").cpu("3").memory("20Gi").on("a"),
                                     a_pod("done").cpu("4").on("a").with([](Pod& p) { p.phase = Phase::Finished; }));
  CHECK(fitting(objects, a_pod("p").cpu("1")) == "a");  // it asks for none of the memory, which is overdrawn
  CHECK(why_not(objects, a_pod("p").cpu("1001m"), "a") ==
        "InsufficientResources: the pod requires 1001m cpu, and no more than 1 is free");
  CHECK(why_not(objects, a_pod("p").asks("nvidia.com/gpu", "1"), "a") ==
        "InsufficientResources: the pod requires 1 nvidia.com/gpu, and the whole node has 0");
  CHECK(why_not(objects_of(a_node("a").has(kPods, "1"), a_pod("only").on("a")), a_pod("p"), "a") ==
        "InsufficientResources: the node holds as many pods as it may");
}

TEST_CASE("host ports") {
  const Objects objects = objects_of(a_node("a"), a_pod("proxy").host_port(80, "10.0.0.1").on("a"));
  CHECK(fitting(objects, a_pod("p").host_port(80, "10.0.0.2").host_port(81)) == "a");
  CHECK(why_not(objects, a_pod("p").host_port(80), "a") == "HostPortInUse: the host port 80/TCP is in use");
}

Objects zoned() {
  return objects_of(a_node("a1").label("zone", "a"), a_node("a2").label("zone", "a"), a_node("b1").label("zone", "b"),
                    a_node("none"), a_pod("db").label("app", "db").avoids("noisy").on("a1"));
}

TEST_CASE("pod affinity") {
  CHECK(fitting(zoned(), a_pod("p").near("app=db", "zone")) == "a1 a2");
  CHECK(fitting(zoned(), a_pod("p").in("other").near("app=db", "zone")) == "");
  CHECK(fitting(zoned(), a_pod("first").label("app", "web").near("app=web", "zone")) == "a1 a2 b1");
  CHECK(why_not(zoned(), a_pod("p").near("app=db", "zone"), "b1") ==
        "UnmatchedPodAffinity: the pod's affinity finds no pod with app=db in the node's zone");
  CHECK(why_not(zoned(), a_pod("p").near("app=db", "zone"), "none").starts_with("MissingTopologyLabel: "));
}

TEST_CASE("anti-affinity holds both ways") {
  CHECK(fitting(zoned(), a_pod("p").avoids("app=db", "zone")) == "b1 none");
  CHECK(why_not(zoned(), a_pod("p").avoids("app=db").label("noisy", "yes"), "a1") ==
        "PodAntiAffinityConflict: the pod's anti-affinity finds a pod with app=db on the node; "
        "RepelledByPod: a pod on the node has anti-affinity to any pod with noisy");
}

TEST_CASE("topology spread") {
  const Objects objects = zoned();
  const PodPtr db = a_pod("p").label("app", "db").spreads("app=db", "zone");
  CHECK(fitting(objects, db) == "b1");
  CHECK(why_not(objects, db, "a2") == "TopologySkew: the skew over zone would be 2, and the pod allows 1");
  CHECK(fitting(objects, a_pod("not-counted").spreads("app=db", "zone")) == "a1 a2 b1");

  PodBuilder zonal = a_pod("p").label("app", "db").selects("zone", "a").spreads("app=db", "zone");
  CHECK(fitting(objects, zonal) == "a1 a2");
  SUBCASE("counting the zones that it cannot use") {
    zonal.with([](PodSpec& spec) { spec.spread[0].honors_node_affinity = false; });
  }
  SUBCASE("with too few domains") {
    zonal.with([](PodSpec& spec) { spec.spread[0].min_domains = 2; });
  }
  CHECK(fitting(objects, zonal) == "");
}

TEST_CASE("a removed node is no domain") {
  const Objects objects = zoned();
  const PodPtr db = a_pod("p").label("app", "db").spreads("app=db", "zone");
  Ledger ledger{objects};
  const Ledger::Mark before = ledger.mark();
  ledger.remove_node(ledger.find("b1").value());
  CHECK(names_of(judge_fit(ledger, *db).fits, ledger) == "a1 a2");
  ledger.rollback(before);
  CHECK(names_of(judge_fit(ledger, *db).fits, ledger) == "b1");
}

TEST_CASE("what cannot be modelled fits nowhere") {
  const PodPtr pod = a_pod("p").with([](PodSpec& spec) { spec.unmodelled = "resource claims"; });
  CHECK(why_not(zoned(), pod, "b1") == "Unmodelled: stepdown cannot predict where the pod fits: resource claims");
}

TEST_CASE("a resource that only a DeviceClass supplies is unpredictable, and no shortage") {
  const PodPtr pod = a_pod("p").asks("example.com/gpu", "1");
  Objects objects = objects_of(a_node("a"));
  CHECK(why_not(objects, pod, "a").starts_with("InsufficientResources"));

  objects.device_classes.push_back(std::make_shared<const DeviceClass>(DeviceClass{"example.com/gpu"}));
  CHECK(why_not(objects, pod, "a") ==
        "Unmodelled: stepdown cannot predict where the pod fits: devices of a DeviceClass");
  CHECK(fitting(objects, pod).empty());
  CHECK(why_not(objects, a_pod("plain"), "a").empty());

  const NodePtr with_plugin = a_node("b").has("example.com/gpu", "1");
  {
    Ledger ledger{objects};
    const NodeId bought = ledger.add_node(with_plugin);
    CHECK(ledger.fitter(*pod).fits(bought));
    CHECK(ledger.fitter(*pod).why_not(bought).empty());
  }
  objects.nodes.push_back(with_plugin);
  CHECK(why_not(objects, pod, "a").starts_with("InsufficientResources"));
}

TEST_CASE("preemption sets aside only pods of lower priority") {
  const Objects objects = objects_of(a_node("equal"), a_node("free"), a_node("lower"),
                                     a_pod("x").cpu("4").priority(5).on("equal"), a_pod("y").cpu("4").on("lower"));
  Ledger ledger{objects};
  PodBuilder pod = a_pod("p").cpu("1").priority(5);
  CHECK(names_of(judge_fit(ledger, *PodPtr{pod}).fits_by_preempting, ledger) == "lower");
  pod.with([](PodSpec& spec) { spec.never_preempts = true; });
  CHECK(judge_fit(ledger, *PodPtr{pod}).fits_by_preempting.empty());
}

TEST_CASE("a bound pod is judged as if it had left, and nodes group by reason") {
  const Objects objects = objects_of(a_node("a"), a_node("b"), a_node("c"), a_pod("self").cpu("3").on("a"),
                                     a_pod("x").cpu("2").on("b"), a_pod("y").cpu("3").on("c"));
  Ledger ledger{objects};
  const PodFit fit = judge_fit(ledger, *objects.pods[0]);
  CHECK(names_of(fit.fits, ledger) == "a");
  CHECK(ledger.free(0).cpu == "1"_q);
  CHECK(fit.reasons.size() == 2);
  const auto merged = merge_shortages(fit.reasons);
  REQUIRE(merged.size() == 1);
  CHECK(names_of(merged[0].nodes, ledger) == "b c");
  CHECK(sentence(merged[0].failure) == "the pod requires 3 cpu, and no more than 2 is free");
}

TEST_CASE("pins") {
  const Objects objects = zoned();
  Ledger ledger{objects};
  const auto pin = [&](const PodPtr& pod) {
    const auto found = ledger.fitter(*pod).pinned();
    return found ? fmt::format("{}: {}", name_of(found->cause), names_of(found->nodes, ledger)) : "none";
  };
  CHECK(pin(a_pod("p").selects(kHostnameLabel, "b1")) == "HostName: b1");
  CHECK(pin(a_pod("p").node_affinity("kubernetes.io/hostname in (a2,a1)")) == "HostName: a1 a2");
  CHECK(pin(a_pod("p").node_affinity("kubernetes.io/hostname=a1").node_affinity("zone=b")) == "none");
  CHECK(pin(a_pod("p").near("app=db")) == "PodAffinity: a1");
  CHECK(pin(a_pod("p").near("app=db", "zone")) == "none");
  CHECK(pin(a_pod("first").label("app", "web").near("app=web")) == "none");
  CHECK(pin(a_pod("p").near("app.kubernetes.io/component=affinity-assistant")) == "AffinityAssistant: ");
}

}  // namespace
}  // namespace stepdown
