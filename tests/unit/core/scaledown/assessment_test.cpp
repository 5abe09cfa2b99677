#include "core/scaledown/assessment.hpp"

#include "tests/unit/support/print.hpp"
#include "tests/unit/support/random_cluster.hpp"

namespace stepdown {
namespace {

// Gives some pods what changes their fate: no owner, a low priority, or a node that the scheduler has chosen for them.
void vary_fates(Dice& dice, Objects& objects) {
  for (PodPtr& each : objects.pods) {
    Pod pod = *each;
    PodTraits traits = *pod.traits;
    PodSpec spec = *pod.spec;
    if (dice.one_in(15)) traits.controller.reset();
    if (dice.one_in(15)) traits.safe_to_evict = dice.pick({SafeToEvict::Yes, SafeToEvict::No});
    if (dice.one_in(8)) spec.priority = -100;
    if (pod.pending()) pod.nominated_node = dice.pick({"", "n0", "n1"});
    pod.traits = Shared{std::move(traits)};
    pod.spec = Shared{std::move(spec)};
    each = std::make_shared<const Pod>(std::move(pod));
  }
}

std::vector<const Pod*> nominated_for(const Node& node, const Objects& objects) {
  std::vector<const Pod*> pods;
  for (const PodPtr& pod : objects.pods) {
    if (pod->pending() && pod->nominated_node == node.name) pods.push_back(pod.get());
  }
  return pods;
}

std::string verdict_in(const NodeAssessment& assessment) {
  std::string text = fmt::format("{} at {} of {}, held by builds: {}, blocked by",
                                 assessment.stays ? name_of(*assessment.stays) : "may go", assessment.utilization.share,
                                 assessment.utilization.resource, assessment.held_only_by_builds);
  for (const BlockingPod& blocker : assessment.blockers) text += " " + blocker.pod->key();
  return text;
}

TEST_CASE("assessing all nodes at once says of each what assessing it alone would") {
  int judged_by_load = 0;
  for (const std::uint64_t seed : seeds(300)) {
    CAPTURE(seed);
    Dice dice{seed};
    Objects objects = random_cluster(dice);
    vary_fates(dice, objects);
    const ScaleDownPolicy policy{.utilization_threshold = dice.pick({0.1, 0.5}), .drain = {.owners_at_hand = false}};
    const ClusterPolicy cluster_policy;
    ClusterMemory memory;
    NodeHistory history;
    history.observe(objects.nodes, 1min, kNow);
    const ClusterState cluster = assess(objects, nullptr, memory, cluster_policy, kNow);
    const LocalWorkspaces workspaces;
    const NodeAssessor assessor{objects, cluster, history, workspaces, policy, cluster_policy, kNow};
    const Ledger ledger{objects};

    const std::vector<NodeAssessment> all = assessor.assess_all(ledger);
    for (NodeId id = 0; id < ledger.size(); ++id) {
      const Node& node = ledger.node(id);
      const NodeAssessment alone = assessor.assess(node, ledger.pods_on(id), nominated_for(node, objects));
      CAPTURE(node.name);
      REQUIRE(verdict_in(all[id]) == verdict_in(alone));
      if (all[id].evictions() == alone.evictions()) continue;
      REQUIRE(alone.stays.has_value());
      ++judged_by_load;
    }
  }
  CHECK(judged_by_load > 50);
}

}  // namespace
}  // namespace stepdown
