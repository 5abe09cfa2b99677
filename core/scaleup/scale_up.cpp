#include "core/scaleup/scale_up.hpp"

#include <algorithm>
#include <ranges>

#include "core/scaleup/balance.hpp"
#include "core/scaleup/buyer.hpp"
#include "core/scaleup/candidates.hpp"
#include "core/scaleup/report.hpp"

namespace stepdown {
namespace {

// Brings the order of buying up to date: of a group's nodes, the first that were bought are the first to have come.
void reconcile(std::vector<Symbol>& ordered, std::span<const Candidate> groups) {
  std::map<Symbol, int> unlisted;
  for (const Candidate& group : groups) unlisted[group.id] = group.node_template ? group.upcoming : 0;
  std::vector<Symbol> newest_first;
  for (const Symbol& id : ordered | std::views::reverse) {
    if (unlisted[id]-- > 0) newest_first.push_back(id);
  }
  ordered.clear();
  for (const auto& [id, count] : unlisted) ordered.insert(ordered.end(), std::max(count, 0), id);
  ordered.insert(ordered.end(), newest_first.rbegin(), newest_first.rend());
}

// The scheduler has preempted for these, and keeps their room.
void charge_nominated(std::vector<const Pod*>& pods, Ledger& ledger) {
  std::erase_if(pods, [&](const Pod* pod) {
    const auto node = ledger.find(pod->nominated_node);
    if (!node || !ledger.present(*node)) return false;
    ledger.place(*pod, *node);
    return true;
  });
}

Resources typical_node(std::span<const Candidate> groups) {
  Resources sum;
  for (const Candidate& group : groups) {
    if (group.node_template) sum += group.node_template->node->allocatable;
  }
  return sum.cpu.is_zero() ? Resources{Quantity::units(1), Quantity::units(std::int64_t{4} << 30)} : sum;
}

// Again and again, while one pod's place gives another its own.
void place_all(PendingPodPlacer& placer, std::vector<PodGroup*>& pod_groups) {
  bool progress = false;
  for (PodGroup* pod_group : pod_groups) progress = placer.place(*pod_group) || progress;
  while (std::exchange(progress, false)) {
    for (PodGroup* pod_group : pod_groups) {
      if (depends_on_others(pod_group->sample())) progress = placer.place(*pod_group) || progress;
    }
  }
  std::erase_if(pod_groups, [](const PodGroup* pod_group) { return pod_group->met(); });
}

class ScaleUpPlanner {
 public:
  ScaleUpPlanner(const Objects& objects, Ledger& ledger, const ClusterState& cluster, ScaleUpMemory& memory,
                 const ScaleUpPolicy& policy, const ClusterPolicy& cluster_policy, Time now)
      : objects_(objects),
        ledger_(ledger),
        cluster_(cluster),
        memory_(memory),
        policy_(policy),
        now_(now),
        templates_(objects, ledger, cluster, policy, cluster_policy, now),
        candidates_(existing_candidates(cluster, templates_, memory, policy)) {
    reconcile(memory_.ordered, candidates_);
  }

  ScaleUpPlan plan(std::vector<const Pod*> pods) && {
    charge_nominated(pods, ledger_);
    std::vector<PodGroup> pod_groups =
        sort_into_pod_groups(std::move(pods), objects_, typical_node(candidates_), policy_, now_);
    std::vector<PodGroup*> buying;
    std::vector<PodGroup*> others;
    std::vector<PodGroup*> pinned;
    for (PodGroup& pod_group : pod_groups) {
      (ledger_.fitter(pod_group.sample()).pinned() ? pinned
       : pod_group.buys_nodes                      ? buying
                                                   : others)
          .push_back(&pod_group);
    }
    if (!buying.empty() || policy_.enforce_min_size) simulate(std::move(buying));
    // These come last, so that the room that they take never makes another pod buy a node.
    if (!others.empty()) {
      PendingPodPlacer placer{ledger_, cluster_};
      place_all(placer, others);
    }
    for (PodGroup* pod_group : pinned) place_pinned(*pod_group);
    return std::move(plan_);
  }

 private:
  // Works with nodes that do not exist yet, then takes them away and keeps only what happened on the real ones.
  void simulate(std::vector<PodGroup*> pod_groups) {
    const std::size_t real_nodes = ledger_.size();
    const Ledger::Mark before = ledger_.mark();
    PendingPodPlacer placer = placer_with_upcoming_nodes();
    place_all(placer, pod_groups);
    buy(placer, std::move(pod_groups));
    ledger_.rollback(before);
    for (const auto& [pod, node] : placer.placements()) {
      if (node < real_nodes) ledger_.place(*pod, node);
    }
  }

  // A copy of the template stands in for each node that has not started, registered or not.
  PendingPodPlacer placer_with_upcoming_nodes() {
    for (const Candidate& group : candidates_) {
      for (const NodePtr& node : cluster_.groups[group.index].nodes) {
        if (group.node_template && cluster_.of(*node).readiness == Readiness::NotStarted) {
          ledger_.remove_node(ledger_.find(node->name).value());
        }
      }
    }
    PendingPodPlacer placer{ledger_, cluster_};
    std::map<Symbol, int> opened;
    for (const Symbol& id : memory_.ordered) {
      placer.expect(std::ranges::lower_bound(candidates_, id, {}, &Candidate::id)->open_node(ledger_, opened[id]++));
    }
    return placer;
  }

  void buy(PendingPodPlacer& placer, std::vector<PodGroup*> pod_groups) {
    match_pod_groups(candidates_, pod_groups, ledger_);
    propose_candidates(candidates_, pod_groups, ledger_, cluster_, templates_, policy_, now_);
    if (policy_.balance.enabled) find_similar_groups(candidates_, policy_.balance);

    Buyer buyer{ledger_, placer, candidates_, {objects_.nodes, cluster_, candidates_, policy_}, std::move(pod_groups)};
    for (std::size_t i = 0; policy_.enforce_min_size && i < cluster_.groups.size(); ++i) {
      buyer.grow_to(candidates_[i], cluster_.groups[i].group->min);
    }
    std::mt19937_64 random{memory_.seed};
    buyer.serve_pod_groups(policy_, cluster_.counts.ready, random);
    if (!buyer.bought().empty()) memory_.seed = random();
    for (const Candidate* group : buyer.bought()) memory_.ordered.push_back(group->id);

    report_purchases(plan_, candidates_, buyer, placer, cluster_);
    report_unmet(plan_, candidates_, buyer, ledger_);
  }

  void place_pinned(PodGroup& pod_group) {
    // What it is pinned to may have been placed by now.
    Pin pin = ledger_.fitter(pod_group.sample()).pinned().value_or(Pin{Pin::Cause::PodAffinity});
    for (const NodeId node : pin.nodes) {
      while (!pod_group.met() && ledger_.fitter(pod_group.sample()).fits(node)) {
        ledger_.place(*pod_group.pods[pod_group.placed++], node);
      }
    }
    if (pod_group.met() || !pod_group.buys_nodes) return;
    plan_.unhelped.push_back({{pod_group.waiting().begin(), pod_group.waiting().end()}, std::move(pin)});
  }

  const Objects& objects_;
  Ledger& ledger_;
  const ClusterState& cluster_;
  ScaleUpMemory& memory_;
  const ScaleUpPolicy& policy_;
  Time now_;
  TemplateMaker templates_;
  std::vector<Candidate> candidates_;
  ScaleUpPlan plan_;
};

}  // namespace

ScaleUpPlan plan_scale_up(const Objects& objects, Ledger& ledger, const ClusterState& cluster,
                          std::span<const Pod* const> displaced, ScaleUpMemory& memory, const ScaleUpPolicy& policy,
                          const ClusterPolicy& cluster_policy, Time now) {
  return ScaleUpPlanner{objects, ledger, cluster, memory, policy, cluster_policy, now}.plan(
      waiting_pods(objects, displaced, cluster_policy));
}

}  // namespace stepdown
