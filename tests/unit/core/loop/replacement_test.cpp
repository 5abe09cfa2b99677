// Replacing nodes, over whole passes.

#include "core/cluster/marks.hpp"
#include "core/loop/pass.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/runs.hpp"

namespace stepdown {
namespace {

// One group of 4-core nodes.
struct AgingPool {
  AgingPool() {
    policy.down.drain.owners_at_hand = false;
    policy.down.removal.linger_time = 0s;
  }

  template <class... Things>
  void pass(const Things&... things) {
    snapshot.objects = objects_of(things...);
    NodeGroup seen = group;
    seen.target = static_cast<int>(snapshot.objects.nodes.size());
    for (const NodePtr& node : snapshot.objects.nodes) {
      seen.instances.push_back({.id = node->name.str(), .provider_id = node->provider_id, .drift = drift});
    }
    if (has_provider) snapshot.cloud = std::make_shared<const CloudView>(CloudView{.as_of = kNow, .groups = {seen}});
    plan = plan_pass(snapshot, memory, policy, kNow);
  }

  [[nodiscard]] std::string stages() const {
    std::vector<std::string_view> names;
    for (const NodeVerdict& each : plan.nodes)
      names.push_back(each.replacement() != nullptr ? name_of(each.replacement()->stage) : "-");
    return fmt::format("{}", fmt::join(names, " "));
  }
  [[nodiscard]] int bought() const { return plan.scale_up.growths.empty() ? 0 : plan.scale_up.growths.front().add; }

  NodeBuilder old = a_node("a-old").annotation(kRetireAnnotation, "true");
  NodeGroup group{.id = "ci", .max = 9, .template_node = a_node("template")};
  std::optional<std::string> drift;
  bool has_provider = true;
  Policy policy;
  Memory memory;
  Snapshot snapshot;
  Plan plan;
};

TEST_CASE_FIXTURE(AgingPool, "a node that is to be replaced gets a soft taint, and room is bought for its load") {
  pass(old, a_build("job").cpu("3").on("a-old"));
  CHECK(stages() == "underway");
  CHECK(bought() == 1);
  CHECK(plan.removals.empty());
  CHECK(std::ranges::count(plan.retaints.at(0).changes, kReplacingTaint, &TaintChange::key) == 1);

  pass(old, a_node("b"), a_build("job").cpu("3").on("a-old"));
  CHECK(bought() == 0);
  CHECK(plan.nodes.at(1).as<verdict::Unneeded>() == nullptr);
}

TEST_CASE_FIXTURE(AgingPool,
                  "it goes once its builds have ended and its other pods have room, in spite of a cooldown") {
  pass(old, a_pod("web").cpu("3").on("a-old"));
  CHECK(bought() == 1);
  CHECK(plan.removals.empty());
  memory.down.added_nodes("ci", kNow);
  pass(old, a_node("b"), a_pod("web").cpu("3").on("a-old"));
  CHECK(plan.removals.at(0).node == Symbol{"a-old"});
}

TEST_CASE_FIXTURE(AgingPool, "a group at its minimum grows first, and an idle one does not") {
  pass(old);
  CHECK(bought() == 0);
  CHECK(plan.removals.size() == 1);
  group.min = 1;
  pass(old);
  CHECK(bought() == 1);
  CHECK(plan.removals.empty());
}

TEST_CASE_FIXTURE(AgingPool, "old or drifted nodes are replaced a few at a time, and not in the hours named") {
  const auto three_nodes = [&] { pass(a_node("a"), a_node("b"), a_node("c")); };
  drift = "its image is old";
  three_nodes();
  CHECK(stages() == "- - -");
  SUBCASE("by age") { policy.replace.max_node_age = 23h; }
  SUBCASE("by drift") { policy.replace.replace_drifted = true; }
  three_nodes();
  CHECK(stages() == "underway underway queued");
  policy.replace.not_during = {Schedule::parse("Mon-Sun 00:00-24:00 UTC")};
  three_nodes();
  CHECK(stages() == "postponed postponed postponed");
}

TEST_CASE_FIXTURE(AgingPool, "a node that could not be emptied says why, and takes no turn") {
  pass(old, a_pod("bare").ownerless().on("a-old"));
  CHECK(stages() == "blocked");
  CHECK(plan.retaints.empty());
}

TEST_CASE_FIXTURE(AgingPool, "beside another autoscaler the node is only emptied") {
  has_provider = false;
  pass(old, a_build("job").on("a-old"));
  CHECK(stages() == "underway");
  pass(old);
  CHECK(stages() == "emptied");
  CHECK(plan.removals.empty());
}

TEST_CASE_FIXTURE(AgingPool, "a cordoned node counts toward no minimum") {
  group.min = 1;
  pass(a_node("closed").cordoned(), a_build("job").on("closed"), a_node("open"));
  CHECK(name_of(plan.nodes.at(1).reason().value()) == "NodeGroupMinSizeReached");
}

}  // namespace
}  // namespace stepdown
