#include "core/demand/hypothetical_pods.hpp"

#include "tests/unit/support/print.hpp"
#include "tests/unit/support/runs.hpp"

namespace stepdown {

TEST_CASE("running followers without their pins share a spec, which is the one that retiring would place") {
  const PodPtr one = a_task("one", "test").cpu("2").near("app=cache").on("a");
  const PodPtr two = a_task("two", "test").cpu("2").near("app=cache").on("b");
  const Pod unpinned = without_spent_pin(*one);
  CHECK(unpinned.spec->affinity.size() == 1);
  CHECK((unpinned.spec == without_spent_pin(*two).spec));
  CHECK(unpinned.ties.anchor == "one");

  UnpinnedPods copies;
  CHECK((copies.of(*one)->spec == unpinned.spec));
  CHECK(copies.of(unpinned) == &unpinned);
}

TEST_CASE("a follower that may yet be placed keeps its pin") {
  const auto task = [] { return a_task("one", "test"); };
  const PodPtr waiting = task();
  const PodPtr unstarted = task().on("a").with([](Pod& pod) { pod.phase = Phase::Pending; });
  const PodPtr evictable = task().on("a").with([](PodTraits& traits) { traits.safe_to_evict = SafeToEvict::Yes; });
  for (const PodPtr& pod : {waiting, unstarted, evictable}) CHECK((without_spent_pin(*pod) == *pod));
}

}  // namespace stepdown
