#include "tests/unit/core/fit/judged.hpp"

namespace stepdown {
namespace {

Workload replica_set_asking(const Requirements& resources) {
  return {.kind = "ReplicaSet",
          .ns = "default",
          .name = "app",
          .containers = Shared{PodContainers{.containers = {{"main", resources}}}}};
}

TEST_CASE("a pod that moves needs room for what its replacement will ask") {
  const PodPtr shrunk = a_pod("web").cpu("1").memory("2Gi").on("a");
  Objects objects =
      objects_of(a_node("a"), a_node("b"), a_node("c"), a_pod("busy").ownerless().cpu("2").on("b"), shrunk);
  CHECK(fitting(objects, shrunk) == "a b c");

  SUBCASE("by its template's request") { add(objects, replica_set_asking({.requests = {{kCpu, "3"_q}}})); }
  SUBCASE("by its limit, which comes before a default") {
    add(objects, replica_set_asking({.limits = {{kCpu, "3"_q}}}));
    add(objects, LimitRange{"default", "defaults", {.default_request = {{kCpu, "1"_q}}}});
  }
  SUBCASE("by its namespace's default") {
    add(objects, replica_set_asking({}));
    add(objects, LimitRange{"default", "defaults", {.default_request = {{kCpu, "3"_q}}}});
    add(objects, LimitRange{"other", "defaults", {.default_request = {{kCpu, "9"_q}}}});
  }
  CHECK(fitting(objects, shrunk) == "a c");

  Ledger ledger{objects};
  CHECK(ledger.free(0).cpu == "3"_q);
  const Ledger::Mark before = ledger.mark();
  ledger.place(*shrunk, 2);
  CHECK(ledger.free(2).cpu == "1"_q);
  CHECK(ledger.free(2).memory == "14Gi"_q);
  ledger.rollback(before);
  CHECK(ledger.free(2).cpu == "4"_q);
}

}  // namespace
}  // namespace stepdown
