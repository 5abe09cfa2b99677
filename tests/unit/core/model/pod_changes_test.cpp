#include "core/model/pod_changes.hpp"

#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {

TEST_CASE("pods are followed by uid, and one that has not changed is not reported") {
  PodChanges changes;
  const auto advance_to = [&](const All<Pod>& pods) {
    std::string text;
    const auto show = [](const PodPtr& pod) { return pod ? pod->name.str() + "@" + pod->node.str() : ""; };
    for (const auto& [before, after] : changes.advance_to(pods)) text += show(before) + ">" + show(after) + " ";
    return text;
  };
  const PodPtr steady = a_pod("steady").on("a");
  CHECK(advance_to({steady, a_pod("late"), a_pod("brief").on("a")}) == ">steady@a >late@ >brief@a ");
  CHECK(advance_to({a_pod("late").on("b"), steady}) == "late@>late@b brief@a> ");
  const PodPtr namesake = a_pod("late").with([](Pod& pod) { pod.uid = "another"; });
  CHECK(advance_to({steady, namesake}) == ">late@ late@b> ");
  CHECK(advance_to({namesake, steady}).empty());
}

}  // namespace stepdown
