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

  [[nodiscard]] Fleet fleet() const {
    Inventory inventory{{std::make_shared<const Scalable>(group)}};
    for (const Scalable& set : sets) inventory.scalables.push_back(std::make_shared<const Scalable>(set));
    for (const Machine& machine : {c, a, b}) inventory.machines.push_back(std::make_shared<const Machine>(machine));
    return group_machines(inventory).at(0);
  }
  [[nodiscard]] std::string remove(std::string name) const {
    return describe(next_step(fleet(), DeleteInstance{"", std::move(name)}));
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
  CHECK(remove("b") == "OtherMachineMarked");
}

TEST_CASE_FIXTURE(Scene, "a mark stays while the MachineSet still acts on a decrement that was taken back") {
  a.mark = Mark::Ours;
  sets[0].replicas = 2;
  CHECK(fleet().stale_marks().empty());
  CHECK(remove("b") == "wait");
}

TEST_CASE_FIXTURE(Scene, "a deletion waits for someone else's change of replicas") {
  for (const int replicas : {2, 4}) {
    group.replicas = replicas;
    CHECK(remove("b") == "wait");
  }
}

TEST_CASE_FIXTURE(Scene, "nothing shrinks in a rollout or a pause") {
  sets.push_back({.ref = {Kind::MachineSet, "ns", "ci-2"}, .owner = kDeployment});
  CHECK(remove("b") == "mark b, set 2");
  sets[1].replicas = 1;
  CHECK(remove("b") == "RollingOut");
  CHECK(resize(3, 4) == "set 4");
  sets.pop_back();
  group.paused = true;
  CHECK(remove("b") == "Paused");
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
  CHECK(remove("aws:///z/i-2") == "NoMachine");
}

}  // namespace stepdown::capi
