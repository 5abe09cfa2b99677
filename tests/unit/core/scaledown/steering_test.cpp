#include "core/scaledown/steering.hpp"

#include "core/cluster/marks.hpp"
#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

using Changes = std::vector<TaintChange>;

Changes changes(const NodePtr& node, const Symbol& group, const Verdict& verdict, const ScaleDownPolicy& policy) {
  const auto retaints = plan_taints(std::array{NodeVerdict{node.get(), group, {}, verdict}}, policy, false, kNow);
  return retaints.empty() ? Changes{} : retaints.front().changes;
}

const ScaleDownPolicy kRetiring{.retire = true};

TEST_CASE("the reserve has one taint fewer than other retiring nodes, so the scheduler turns to it first") {
  CHECK(changes(a_node("a"), "ci", verdict::Retiring{kNow}, kRetiring) ==
        Changes{{kRetiringTaint, kNow}, {kSoftTaint, kNow}});
  CHECK(changes(a_node("a"), "ci", verdict::Retiring{.since = kNow, .reserve = true}, kRetiring) ==
        Changes{{kRetiringTaint, kNow}});
}

TEST_CASE("without retiring, an unneeded node gets Cluster Autoscaler's taint alone") {
  CHECK(changes(a_node("a"), "ci", verdict::Unneeded{kNow}, {}) == Changes{{kSoftTaint, kNow}});
}

TEST_CASE("outside a provider's groups the soft taint is someone else's") {
  const NodePtr node = a_node("a")
                           .taint("DeletionCandidateOfClusterAutoscaler=1:PreferNoSchedule")
                           .taint("stepdown.dev/retiring=1:PreferNoSchedule");
  const verdict::Unremovable stays{unremovable::NotUnderutilized{}};
  CHECK(changes(node, {}, stays, kRetiring) == Changes{{kRetiringTaint}});
  CHECK(changes(node, "ci", stays, kRetiring) == Changes{{kRetiringTaint}, {kSoftTaint}});
}

TEST_CASE("nodes are opened before others are closed, and soft taints are rationed") {
  const NodePtr first = a_node("a");
  const NodePtr second = a_node("b");
  const NodePtr needed = a_node("c").taint("DeletionCandidateOfClusterAutoscaler=1:PreferNoSchedule");
  const std::array verdicts{NodeVerdict{first.get(), "ci", {}, verdict::Unneeded{kNow}},
                            NodeVerdict{second.get(), "ci", {}, verdict::Unneeded{kNow}},
                            NodeVerdict{needed.get(), "ci", {}, verdict::Unremovable{unremovable::NotUnderutilized{}}}};
  CHECK(plan_taints(verdicts, {.max_soft_taints = 1}, false, kNow) ==
        std::vector<Retaint>{{"c", {{kSoftTaint}}}, {"a", {{kSoftTaint, kNow}}}});
}

}  // namespace
}  // namespace stepdown
