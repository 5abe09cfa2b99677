#include "controller/providers/clusterapi/steps.hpp"

#include <doctest/doctest.h>

#include "core/model/overloaded.hpp"

namespace stepdown::capi {
namespace {

const Ref kDeployment{Kind::MachineDeployment, "ns", "ci"};
const Ref kSet{Kind::MachineSet, "ns", "ci-1"};

// A MachineDeployment whose MachineSet has the running machines a, b and c.
struct Scene {
  Scalable group{.ref = kDeployment, .replicas = 3, .max = 5};
  std::vector<Scalable> sets{{.ref = kSet, .owner = kDeployment, .replicas = 3}};
  Machine a{.name = "a", .owner = kSet, .node = "node-a"};
  Machine b{.name = "b", .owner = kSet, .node = "node-b"};
  Machine c{.name = "c", .owner = kSet, .node = "node-c"};
  Clusters clusters;

  [[nodiscard]] Fleet fleet() const {
    Inventory inventory{{std::make_shared<const Scalable>(group)}, {}, clusters};
    for (const Scalable& set : sets) inventory.scalables.push_back(std::make_shared<const Scalable>(set));
    for (const Machine& machine : {c, a, b}) inventory.machines.push_back(std::make_shared<const Machine>(machine));
    return group_machines(inventory).at(0);
  }
  [[nodiscard]] std::string remove(std::string name, Registration as_seen = Registration::Unknown) const {
    return describe(next_step(fleet(), DeleteInstance{"", std::move(name)}, as_seen));
  }
  [[nodiscard]] NodeGroup view() const { return node_group_of(fleet()); }

  // The same machines in a MachinePool.
  void make_pool(MarkEffect effect) {
    group = {.ref = {Kind::MachinePool, "ns", "ci"}, .replicas = 3, .max = 5, .mark_effect = effect};
    for (Machine* machine : {&a, &b, &c}) {
      machine->owner = group.ref;
      machine->provider_id = group.provider_ids.emplace_back(machine->name);
    }
  }
  [[nodiscard]] std::string resize(int from, int to) const {
    return describe(next_step(fleet(), Resize{"", from, to}));
  }

  static std::string describe(const Step& step) {
    return match(
        step, [](const Wait&) { return std::string{"wait"}; },
        [](const Outcome& end) -> std::string {
          if (const auto* failed = std::get_if<outcome::Failed>(&end)) return failed->fault.code;
          return std::holds_alternative<outcome::Done>(end) ? "done" : "outdated";
        },
        [](const Write& write) {
          std::string text = write.victim ? fmt::format("mark {}, ", write.victim->name) : "";
          for (const auto& machine : write.stale_marks) text += fmt::format("unmark {}, ", machine->name);
          return text + fmt::format("set {}", write.replicas);
        });
  }
};

// The strategy is OnDelete. a and b are in an outdated MachineSet, and c is in the current one.
struct OnDeleteScene : Scene {
  OnDeleteScene() {
    group.shrinks_oldest_set = true;
    sets[0].replicas = 2;
    sets[0].revision = 1;
    sets.push_back({.ref = {Kind::MachineSet, "ns", "ci-0"},
                    .owner = kDeployment,
                    .replicas = 1,
                    .created = Time{1h},
                    .revision = 2});
    c.owner = sets[1].ref;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Scene, "a deletion marks its machine and takes one replica") {
  CHECK(remove("b") == "mark b, set 2");
  CHECK(remove("gone") == "done");
}

TEST_CASE_FIXTURE(Scene, "a repeat before Cluster API has acted takes no second replica") {
  b.mark = Mark::Ours;
  group.replicas = 2;
  CHECK(remove("b") == "done");
  CHECK(remove("c") == "mark c, set 1");
  CHECK(fleet().members.at(1).instance.state == InstanceState::Deleting);
  CHECK(fleet().stale_marks().empty());
  CHECK(resize(2, 3) == "wait");

  b.deleting = true;
  CHECK(remove("b") == "done");
  CHECK(resize(2, 3) == "set 3");
}

TEST_CASE_FIXTURE(Scene, "a mark without a decrement cannot divert the next one") {
  a.mark = Mark::Ours;
  CHECK(fleet().stale_marks().size() == 1);
  CHECK(remove("b") == "mark b, unmark a, set 2");
  CHECK(remove("a") == "mark a, set 2");

  a.mark = Mark::Foreign;
  CHECK(fleet().stale_marks().empty());
  CHECK(remove("b") == "outdated");
  CHECK(remove("a") == "mark a, set 2");
  CHECK(view().instances.at(1).cannot_remove == "a is annotated delete-machine, and might go instead");
  CHECK_FALSE(view().can_lower_target);
}

TEST_CASE_FIXTURE(Scene, "a mark stays while the MachineSet still acts on a decrement that was taken back") {
  a.mark = Mark::Ours;
  sets[0].replicas = 2;
  CHECK(fleet().stale_marks().empty());
  CHECK(remove("b") == "outdated");
}

TEST_CASE_FIXTURE(Scene, "a deletion is outdated by someone else's change of replicas") {
  for (const int replicas : {2, 4}) {
    group.replicas = replicas;
    CHECK(remove("b") == "outdated");
  }
}

TEST_CASE_FIXTURE(Scene, "nothing shrinks in a rollout") {
  sets.push_back({.ref = {Kind::MachineSet, "ns", "ci-2"}, .owner = kDeployment});
  CHECK(remove("b") == "mark b, set 2");
  sets[1].replicas = 1;
  CHECK(remove("b") == "outdated");
  CHECK(resize(3, 4) == "set 4");
  CHECK(view().cannot_remove);
  CHECK_FALSE(view().cannot_grow);
}

TEST_CASE_FIXTURE(OnDeleteScene, "under OnDelete the oldest MachineSet's machines go first") {
  CHECK_FALSE(view().cannot_remove);
  CHECK(remove("b") == "mark b, set 2");
  CHECK(remove("c") == "outdated");
  CHECK(view().instances.at(2).cannot_remove == "the strategy OnDelete ends the machines of MachineSet/ns/ci-1 first");

  b.mark = Mark::Ours;
  group.replicas = 2;
  CHECK(remove("b") == "done");
  CHECK(remove("c") == "outdated");
  CHECK(remove("a") == "mark a, set 1");

  a.mark = Mark::Ours;
  group.replicas = 1;
  CHECK(remove("c") == "mark c, set 0");
}

TEST_CASE_FIXTURE(OnDeleteScene, "under OnDelete a mark in a later MachineSet does not cover a decrement") {
  c.mark = Mark::Ours;
  group.replicas = 2;
  CHECK_FALSE(fleet().settled());
  CHECK(view().instances.at(2).state == InstanceState::Running);
  CHECK(remove("a") == "outdated");
}

TEST_CASE_FIXTURE(OnDeleteScene,
                  "under OnDelete the current MachineSet shrinks last, though a rollback made it the oldest") {
  SUBCASE("by its revision") { sets[0].revision = 3; }
  SUBCASE("by its template, before Cluster API has acted") { sets[0].version = group.version = "v1.33.0"; }
  CHECK(remove("a") == "outdated");
  CHECK(remove("c") == "mark c, set 2");
}

TEST_CASE_FIXTURE(OnDeleteScene, "under OnDelete a purchase is not taken back, as an old machine would go for it") {
  group.replicas = 4;
  sets[1].replicas = 2;
  CHECK(resize(4, 3) == "outdated");
}

TEST_CASE_FIXTURE(Scene, "a group whose replicas would be ignored or undone says so beforehand") {
  group.cluster = "prod";
  group.topology_name = "builds";
  Cluster& cluster = clusters[{"ns", "prod"}] = {.fixed_replicas = {{Kind::MachinePool, "builds"}}};
  REQUIRE_FALSE(view().cannot_grow);
  SUBCASE("paused") { group.paused = true; }
  SUBCASE("its MachineSet paused") { sets[0].paused = true; }
  SUBCASE("its Cluster paused") { cluster.paused = true; }
  SUBCASE("replicas in the topology") { cluster.fixed_replicas.emplace(Kind::MachineDeployment, "builds"); }
  SUBCASE("replicas managed by another") { group.replicas_managed = true; }
  CHECK(view().cannot_grow);
  CHECK(view().cannot_remove);
  CHECK(resize(3, 4) == "outdated");
  CHECK(remove("b") == "outdated");
}

TEST_CASE_FIXTURE(Scene,
                  "a Machine with a nodeRef has registered, and one that gains it is not deleted as unregistered") {
  c.node = {};
  CHECK(view().instances.at(1).registration == Registration::Done);
  CHECK(view().instances.at(2).registration == Registration::NotYet);
  CHECK(remove("c", Registration::NotYet) == "mark c, set 2");
  CHECK(remove("b", Registration::NotYet) == "outdated");
}

TEST_CASE_FIXTURE(Scene, "a pool that ignores the mark only grows") {
  make_pool(MarkEffect::None);
  c.node = {};
  c.failure = "no quota";
  CHECK(view().cannot_remove);
  CHECK_FALSE(view().instances.at(2).launch_failure);
  CHECK(remove("b") == "outdated");
  CHECK(resize(3, 4) == "set 4");

  b.mark = Mark::Ours;
  group.replicas = 2;
  CHECK(view().instances.at(1).state == InstanceState::Running);
}

TEST_CASE_FIXTURE(Scene, "where the mark alone deletes, it is never lifted and no late decrement follows it") {
  make_pool(MarkEffect::GoesAtOnce);
  CHECK(remove("b") == "mark b, set 2");
  b.mark = Mark::Ours;
  CHECK(view().instances.at(1).state == InstanceState::Deleting);
  CHECK(fleet().stale_marks().empty());
  CHECK(remove("b") == "done");
  CHECK(remove("c") == "outdated");
}

TEST_CASE_FIXTURE(Scene, "a pool's replicas are not lowered to its instances, as more may be launching") {
  make_pool(MarkEffect::GoesFirst);
  group.replicas = 4;
  CHECK(resize(4, 3) == "outdated");
}

TEST_CASE_FIXTURE(Scene, "only a machine without a node may take a group below its minimum") {
  group.min = 3;
  CHECK(remove("b") == "MinSizeReached");
  b.node = {};
  CHECK(remove("b") == "mark b, set 2");
}

TEST_CASE_FIXTURE(Scene, "a resize holds to its starting size, the maximum and every machine") {
  CHECK(resize(2, 4) == "outdated");
  CHECK(resize(3, 6) == "outdated");
  group.replicas = 5;
  CHECK(resize(5, 3) == "set 3");
  CHECK(resize(5, 2) == "outdated");
}

TEST_CASE_FIXTURE(Scene, "a pool's instances are its provider IDs, however its Machines spell them") {
  group = {.ref = {Kind::MachinePool, "ns", "ci"}, .replicas = 2, .provider_ids = {"aws:///z/i-1", "aws:///z/i-2"}};
  a.owner = group.ref;
  a.provider_id = "aws:////i-1";
  CHECK(remove("aws:///z/i-1") == "mark a, set 1");
  CHECK(remove("aws:///z/i-2") == "outdated");
  CHECK(view().instances.at(1).cannot_remove);
}

}  // namespace stepdown::capi
