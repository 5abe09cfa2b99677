#pragma once

// Replaces nodes by way of the other two planners. Scale-up is asked for room for the work of a node that is being
// replaced, and scale-down judges the rest of the cluster without it. It then goes as any unneeded node does.

#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/replace/candidates.hpp"
#include "core/scaledown/assessment.hpp"
#include "core/scaledown/memory.hpp"
#include "core/scaledown/minimums.hpp"
#include "core/scaleup/plan.hpp"

namespace stepdown {

struct ReplacementInput {
  const Objects& objects;
  const NodeHistory& history;
  const ReplacementPolicy& policy;
  const ScaleDownPolicy& scale_down;
  const ClusterPolicy& cluster_policy;
  std::optional<std::string_view> halt;  // why nothing is removed now
  Time now;
};

// For one pass. Call its methods once each, in their order here.
class Replacer {
 public:
  // The nodes that are being deleted have been removed from the ledger. Chooses the nodes to replace now, and notes
  // them in `cluster`, with the size that each group needs meanwhile.
  Replacer(const ReplacementInput& input, ClusterState& cluster, Ledger& ledger, ScaleDownMemory& memory);

  [[nodiscard]] Needs needs() const;

  // After scale-up: judges the chosen nodes, and takes them out of the ledger.
  void judge(const ScaleUpPlan& scale_up);

  // After scale-down: puts its own verdicts among the others, which are in the ledger's order.
  void add_verdicts(std::vector<NodeVerdict>& verdicts);
  // The scale-up plan points at these.
  [[nodiscard]] All<Pod> next_builds() && { return std::move(next_builds_); }

 private:
  struct Chosen {
    NodeId id = 0;
    NodeAssessment assessment;
    Replacement replacement;
    Needs needs;
    Verdict verdict;
    std::vector<Move> moves;
  };

  void choose(const std::vector<DueNode>& due);
  [[nodiscard]] std::optional<std::string> lasting_obstacle(const DueNode& due, const NodeAssessment& assessment);
  [[nodiscard]] std::vector<BlockingPod> without_budget(const NodeAssessment& assessment);
  void add_demand(Chosen& chosen);
  void size_groups();
  [[nodiscard]] Minimums count_started_nodes() const;
  [[nodiscard]] const Pod* note_answers(Chosen& chosen, const ScaleUpPlan& scale_up) const;
  [[nodiscard]] const Pod* pinned_pod_waiting_for(const Chosen& chosen, const ScaleUpPlan& scale_up) const;
  [[nodiscard]] Verdict judge_emptied(Chosen& chosen, const Pod* unplaced, Minimums& minimums);
  [[nodiscard]] Time earliest_removal(const Node& node) const;

  ReplacementInput input_;
  ClusterState& cluster_;
  Ledger& ledger_;
  ScaleDownMemory& memory_;
  std::optional<Budgets> budgets_;  // these two only if a node is due
  std::optional<IdleRunners> idle_runners_;
  std::vector<Chosen> chosen_;
  std::map<NodeId, Replacement> others_;  // that wait, or are being removed
  All<Pod> next_builds_;
};

}  // namespace stepdown
