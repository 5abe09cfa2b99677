#include "tests/unit/core/fit/judged.hpp"

namespace stepdown {
namespace {

const Symbol kZone = "topology.kubernetes.io/zone";

std::optional<NodeAffinity> only(std::string_view selector) { return NodeAffinity{{Selector::parse(selector)}}; }

// Nodes a and b, in zones of those names, and a pod with the claim "data". Tests change these, then ask.
struct Volumes {
  Claim claim{.ns = "default", .name = "data", .shape = {.storage_class = "fast", .size = "10Gi"_q}};
  Volume volume{.name = "pv", .disk = Disk{"disks", "disk-1"}, .shape = claim.shape};
  StorageClass storage_class{.name = "fast", .driver = "disks", .binds_late = true};
  PodBuilder pod = a_pod("p").claim("data");
  Objects others = objects_of(a_node("a").label(kZone, "a"), a_node("b").label(kZone, "b"));

  void bind() {
    claim.volume = "pv";
    claim.state = Claim::State::Bound;
  }
  [[nodiscard]] Objects objects() const {
    Objects all = others;
    add(all, claim);
    add(all, volume);
    add(all, storage_class);
    return all;
  }
  [[nodiscard]] std::string nodes() const { return fitting(objects(), pod); }
  [[nodiscard]] std::string why_not_a() const { return why_not(objects(), pod, "a"); }
};

TEST_CASE_FIXTURE(Volumes, "a claim that cannot be used") {
  std::string problem;
  SUBCASE("missing") {
    claim.ns = "other";
    problem = "does not exist";
  }
  SUBCASE("terminating") {
    claim.terminating = true;
    problem = "is being deleted";
  }
  SUBCASE("lost") {
    claim.state = Claim::State::Lost;
    problem = "has lost its volume";
  }
  SUBCASE("of another pod") {
    pod.with([](PodSpec& spec) { spec.claims[0].ephemeral = true; });
    problem = "belongs to another pod";
  }
  SUBCASE("to be bound at once") {
    storage_class.binds_late = false;
    problem = "is not bound yet";
  }
  SUBCASE("with no volume") {
    bind();
    volume.name = "another";
    problem = "is bound to a volume that does not exist";
  }
  CHECK(why_not_a() == "UnusableClaim: the claim data " + problem);
}

TEST_CASE_FIXTURE(Volumes, "a bound volume is reached by its affinity and its zone labels") {
  bind();
  SUBCASE("affinity") { volume.affinity = only("topology.kubernetes.io/zone=b"); }
  SUBCASE("a list of zones") { volume.labels[kZone] = "b__c"; }
  SUBCASE("the old label") { volume.labels["failure-domain.beta.kubernetes.io/zone"] = "b"; }
  CHECK(nodes() == "b");
  CHECK(why_not_a().starts_with("UnreachableVolume: the volume pv of the claim data requires "));
}

TEST_CASE_FIXTURE(Volumes, "a local volume pins its pod") {
  bind();
  volume.affinity = only("kubernetes.io/hostname=b");
  const Objects all = objects();
  CHECK(Ledger{all}.fitter(*PodPtr{pod}).pinned() == Pin{Pin::Cause::LocalVolume, {1}});
}

TEST_CASE_FIXTURE(Volumes, "a claim that binds late is provisioned where its class allows") {
  CHECK(nodes() == "a b");
  SUBCASE("allowed topologies") { storage_class.allowed_topologies = only("topology.kubernetes.io/zone=b"); }
  SUBCASE("a node already chosen") { claim.selected_node = "b"; }
  CHECK(nodes() == "b");
  CHECK(why_not_a() == "NoVolumeToBind: the claim data can get no volume of the class fast on the node");
}

TEST_CASE_FIXTURE(Volumes, "or finds a volume that was made by hand") {
  storage_class.driver = {};
  volume.available = true;
  volume.affinity = only("kubernetes.io/hostname=b");
  CHECK(nodes() == "b");
  SUBCASE("too small") { volume.shape.size = "9Gi"_q; }
  SUBCASE("without the access mode") { claim.shape.access_modes = {"ReadWriteMany"}; }
  SUBCASE("not selected") { claim.selector = Selector::parse("ssd"); }
  SUBCASE("kept for another claim") { volume.claim_name = "theirs"; }
  SUBCASE("needed twice") {
    add(others, Claim{.ns = "default", .name = "more", .shape = claim.shape});
    pod.claim("more");
  }
  CHECK(nodes() == "");
}

TEST_CASE_FIXTURE(Volumes, "ReadWriteOncePod") {
  bind();
  add(others, a_pod("holder").claim("data").on("b"));
  CHECK(nodes() == "a b");
  claim.shape.access_modes = {"ReadWriteOncePod"};
  CHECK(why_not_a() == "ClaimInUse: the claim data is ReadWriteOncePod, and another pod uses it");
}

TEST_CASE_FIXTURE(Volumes, "attach limits count each volume once") {
  bind();
  add(others, Claim{.ns = "default", .name = "unborn", .shape = claim.shape});
  add(others, a_pod("x").claim("unborn").on("a"));
  add(others, a_pod("y").claim("data").on("b"));
  for (const char* node : {"a", "b"}) add(others, CsiNode{node, {{"disks", 1}}});
  CHECK(nodes() == "b");
  CHECK(why_not_a() == "AttachLimitReached: the pod's volumes would exceed the node's limit of 1 for disks");
}

TEST_CASE("two pods share a disk only if both may") {
  const auto with_disk = [](bool shareable) {
    return a_pod("p").with([=](PodSpec& spec) { spec.disks = {{{"disks", "disk-1"}, shareable}}; });
  };
  const Objects objects = objects_of(a_node("a"), with_disk(true).on("a"));
  CHECK(fitting(objects, with_disk(true)) == "a");
  CHECK(why_not(objects, with_disk(false), "a") == "DiskInUse: another pod on the node uses the disk disk-1");
}

TEST_CASE_FIXTURE(Volumes, "a driver that publishes capacity makes a volume only where it has room") {
  add(others, StorageCapacity{"fast", Selector::parse("kubernetes.io/hostname=a"), "9Gi"_q});
  add(others, StorageCapacity{"slow", Selector{}, "1Ti"_q});
  add(others, StorageCapacity{"fast", std::nullopt, "1Ti"_q});
  CHECK(nodes() == "a b");
  add(others, CsiDriver{"disks", true});
  CHECK(nodes() == "");
  CHECK(why_not_a() ==
        "InsufficientStorage: the claim data requires 10Gi, and the class fast has room for 9Gi on the node");
  add(others, StorageCapacity{"fast", Selector::parse("topology.kubernetes.io/zone in (b,c)"), "10Gi"_q});
  CHECK(nodes() == "b");
  others.unavailable_kinds = {"CSIStorageCapacity"};
  CHECK(nodes() == "a b");
}

TEST_CASE_FIXTURE(Volumes, "a node that does not exist yet has room, unless capacity is published for its zone") {
  add(others, CsiDriver{"disks", true});
  add(others, StorageCapacity{"fast", Selector::parse("topology.kubernetes.io/zone=a"), "1Gi"_q});
  const Objects all = objects();
  const PodPtr waiting = pod;
  Ledger ledger{all};
  const NodeId in_a = ledger.add_node(a_node("new-a").label(kZone, "a"));
  const NodeId in_b = ledger.add_node(a_node("new-b").label(kZone, "b"));
  CHECK_FALSE(ledger.fitter(*waiting).fits(in_a));
  CHECK(ledger.fitter(*waiting).fits(in_b));
}

}  // namespace
}  // namespace stepdown
