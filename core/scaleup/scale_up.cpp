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
  for (const Candidate& group : groups) unlisted[group.id] = group.shape ? group.upcoming : 0;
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
    if (group.shape) sum += group.shape->node->allocatable;
  }
  return sum.cpu.is_zero() ? Resources{Quantity::units(1), Quantity::units(std::int64_t{4} << 30)} : sum;
}

// Again and again, while one pod's place gives another its own.
void seat_all(Seating& seating, std::vector<Demand*>& demands) {
  bool progress = false;
  for (Demand* demand : demands) progress = seating.seat(*demand) || progress;
  while (std::exchange(progress, false)) {
    for (Demand* demand : demands) {
      if (depends_on_others(demand->sample())) progress = seating.seat(*demand) || progress;
    }
  }
  std::erase_if(demands, [](const Demand* demand) { return demand->met(); });
}

class Planner {
 public:
  Planner(const Objects& objects, Ledger& ledger, const ClusterState& cluster, ScaleUpMemory& memory,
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
    std::vector<Demand> demands =
        sort_into_demands(std::move(pods), objects_, typical_node(candidates_), policy_, now_);
    std::vector<Demand*> buying;
    std::vector<Demand*> others;
    std::vector<Demand*> pinned;
    for (Demand& demand : demands) {
      (ledger_.fitter(demand.sample()).pinned() ? pinned : demand.buys_nodes ? buying : others).push_back(&demand);
    }
    if (!buying.empty() || policy_.enforce_min_size) simulate(std::move(buying));
    // These come last, so that the room that they take never makes another pod buy a node.
    if (!others.empty()) {
      Seating seating{ledger_, cluster_};
      seat_all(seating, others);
    }
    for (Demand* demand : pinned) seat_pinned(*demand);
    return std::move(plan_);
  }

 private:
  // Works with nodes that do not exist yet, then takes them away and keeps only what happened on the real ones.
  void simulate(std::vector<Demand*> demands) {
    const std::size_t real_nodes = ledger_.size();
    const Ledger::Mark before = ledger_.mark();
    Seating seating = seating_with_upcoming_nodes();
    seat_all(seating, demands);
    buy(seating, std::move(demands));
    ledger_.rollback(before);
    for (const auto& [pod, node] : seating.seated()) {
      if (node < real_nodes) ledger_.place(*pod, node);
    }
  }

  // A copy of the template stands in for each node that has not started, registered or not.
  Seating seating_with_upcoming_nodes() {
    for (const Candidate& group : candidates_) {
      for (const NodePtr& node : cluster_.groups[group.index].nodes) {
        if (group.shape && cluster_.of(*node).readiness == Readiness::NotStarted) {
          ledger_.remove_node(ledger_.find(node->name).value());
        }
      }
    }
    Seating seating{ledger_, cluster_};
    std::map<Symbol, int> opened;
    for (const Symbol& id : memory_.ordered) {
      seating.expect(std::ranges::lower_bound(candidates_, id, {}, &Candidate::id)->open_node(ledger_, opened[id]++));
    }
    return seating;
  }

  void buy(Seating& seating, std::vector<Demand*> demands) {
    match_demands(candidates_, demands, ledger_);
    propose_candidates(candidates_, demands, ledger_, cluster_, templates_, policy_, now_);
    if (policy_.balance.enabled) find_similar_groups(candidates_, policy_.balance);

    Buyer buyer{ledger_, seating, candidates_, {objects_.nodes, cluster_, candidates_, policy_}, std::move(demands)};
    for (std::size_t i = 0; policy_.enforce_min_size && i < cluster_.groups.size(); ++i) {
      buyer.grow_to(candidates_[i], cluster_.groups[i].group->min);
    }
    std::mt19937_64 random{memory_.seed};
    buyer.serve_demands(policy_, cluster_.counts.ready, random);
    if (!buyer.bought().empty()) memory_.seed = random();
    for (const Candidate* group : buyer.bought()) memory_.ordered.push_back(group->id);

    report_purchases(plan_, candidates_, buyer, seating, cluster_);
    report_unmet(plan_, candidates_, buyer, ledger_);
  }

  void seat_pinned(Demand& demand) {
    // What it is pinned to may have been placed by now.
    Pin pin = ledger_.fitter(demand.sample()).pinned().value_or(Pin{Pin::Cause::PodAffinity});
    for (const NodeId node : pin.nodes) {
      while (!demand.met() && ledger_.fitter(demand.sample()).fits(node)) {
        ledger_.place(*demand.pods[demand.placed++], node);
      }
    }
    if (demand.met() || !demand.buys_nodes) return;
    plan_.unhelped.push_back({{demand.waiting().begin(), demand.waiting().end()}, std::move(pin)});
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
  return Planner{objects, ledger, cluster, memory, policy, cluster_policy, now}.plan(
      waiting_pods(objects, displaced, cluster_policy));
}

}  // namespace stepdown
