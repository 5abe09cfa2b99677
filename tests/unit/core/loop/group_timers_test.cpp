#include "tests/unit/support/passes.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

// "spare" has been retiring for eleven minutes, and its build runs on.
struct OneToSpare : Passes {
  OneToSpare() {
    group("ci");
    for (const char* name : {"stays", "spare", "busy"}) join("ci", a_node(name));
    put(a_pod("web").cpu("3").on("stays"));
    put(a_build("small").cpu("1").on("spare"));
    put(a_build("large").cpu("4").on("busy"));
    pass();
    began = now;
    pass(11min);
  }

  [[nodiscard]] std::optional<Time> timer(const Symbol& node) const {
    return std::ranges::find(plan.nodes, node, [](const NodeVerdict& each) { return each.node->name; })->spare_since();
  }

  Time began;
};

}  // namespace

TEST_CASE_FIXTURE(OneToSpare, "a node that empties takes the timer of one that retires, and still lingers") {
  REQUIRE(timer("spare") == began);
  objects.pods.pop_back();
  pass();
  CHECK(timer("busy") == began);
  CHECK(timer("spare") == now);
  CHECK(plan.removals.empty());
  pass(1min);
  CHECK(plan.removals.at(0).node == "busy");
}

TEST_CASE_FIXTURE(OneToSpare, "a node that takes a retiring one's place takes its timer") {
  put(a_build("small").cpu("4").on("spare"));
  put(a_build("large").cpu("500m").on("busy"));
  put(a_pod("web").cpu("3500m").on("stays"));
  pass();
  CHECK_FALSE(timer("spare"));
  CHECK(timer("busy") == began);
}

TEST_CASE_FIXTURE(OneToSpare, "a node that has a pod to evict waits out its own timer") {
  put(a_pod("large").cpu("0").on("busy"));
  pass();
  CHECK(timer("busy") == now);
}

}  // namespace stepdown
