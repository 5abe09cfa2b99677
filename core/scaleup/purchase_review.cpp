#include "core/scaleup/purchase_review.hpp"

#include <algorithm>
#include <functional>

#include "core/model/backoff.hpp"
#include "core/model/overloaded.hpp"
#include "core/scaleup/templates.hpp"

namespace stepdown {
namespace {

// Of a large purchase only the newest nodes are examined, which bounds the work.
constexpr std::size_t kMaxExamined = 20;

// Why the pod would not fit the node once the pods that `goes` picks had gone. Those that come with the node stay.
std::vector<FilterFailure> why_not_without(const Pod& pod, NodeId node, Ledger& ledger,
                                           const std::function<bool(const Pod&)>& goes) {
  const Ledger::Mark before = ledger.mark();
  const std::vector<const Pod*> pods(ledger.pods_on(node).begin(), ledger.pods_on(node).end());
  for (const Pod* other : pods) {
    if (!comes_with_node(*other) && goes(*other)) ledger.lift(*other, node);
  }
  std::vector<FilterFailure> failures = ledger.fitter(pod).why_not(node);
  ledger.rollback(before);
  return failures;
}

std::vector<FilterFailure> why_not_if_empty(const Pod& pod, NodeId node, Ledger& ledger) {
  return why_not_without(pod, node, ledger, [](const Pod&) { return true; });
}

ExponentialBackoff backoff_of(const ClusterPolicy& policy) { return {policy.initial_backoff, policy.max_backoff}; }

}  // namespace

PurchaseReview::PurchaseReview(Ledger& ledger, const ClusterState& cluster, std::span<Candidate> candidates,
                               const PromisedNodes& promised, PodHistories& histories, ScaleUpMemory& memory,
                               const ClusterPolicy& policy, Time now)
    : ledger_(ledger),
      cluster_(cluster),
      candidates_(candidates),
      promised_(promised),
      histories_(histories),
      memory_(memory),
      policy_(policy),
      now_(now),
      newest_(cluster.groups.size()) {
  for (NodeId id = 0; id < ledger.size(); ++id) {
    const NodeState& state = cluster.of(ledger.node(id));
    if (ledger.present(id) && state.group && state.readiness != Readiness::NotStarted)
      newest_[*state.group].push_back(id);
  }
  for (std::vector<NodeId>& nodes : newest_) {
    std::ranges::stable_sort(nodes, std::greater{}, [&](NodeId id) { return ledger.node(id).created; });
    nodes.resize(std::min(nodes.size(), kMaxExamined));
  }
}

Candidate* PurchaseReview::candidate(const Symbol& group) const {
  const auto found = std::ranges::lower_bound(candidates_, group, {}, &Candidate::id);
  return found != candidates_.end() && found->id == group && found->node_template ? &*found : nullptr;
}

std::span<const NodeId> PurchaseReview::arrivals(const Candidate& group, Time since) const {
  const std::vector<NodeId>& nodes = newest_[group.index];
  return {nodes.begin(), std::ranges::find_if(nodes, [&](NodeId id) { return ledger_.node(id).created < since; })};
}

bool PurchaseReview::template_fits(Candidate& group, const Pod& pod) {
  const Ledger::Mark before = ledger_.mark();
  const bool fits = group.open_node_for(pod, ledger_, group.upcoming).has_value();
  ledger_.rollback(before);
  return fits;
}

PurchaseReview::Finding PurchaseReview::examine(const Pod& pod, Candidate& group, Time since) {
  std::optional<Differs> differs;
  bool filled = false;
  for (const NodeId node : arrivals(group, since)) {
    const Time came = ledger_.node(node).created;
    if (why_not_without(pod, node, ledger_, [&](const Pod& other) { return other.created < came; }).empty()) {
      return Served{};
    }
    const std::vector<FilterFailure> failures = why_not_if_empty(pod, node, ledger_);
    if (failures.empty() || closed_in_service(node, ledger_)) {
      filled = true;
    } else if (!differs) {
      differs = Differs{node, failures.front()};
    }
  }
  if (filled) return Filled{};
  if (!differs) return NotCome{};
  // If a new node would not do either, then the pod or the cluster has changed, or the template has learned already.
  return template_fits(group, pod) ? Finding{*differs} : Served{};
}

void PurchaseReview::note_difference(const Differs& differs, const Candidate& group, Time since) {
  Duration backoff = policy_.initial_backoff;
  if (const auto earlier = memory_.unhelpful.find(group.id); earlier != memory_.unhelpful.end()) {
    // The nodes of one purchase come one after another. That is one failure.
    if (now_ < earlier->second.found + earlier->second.backoff) return;
    backoff = backoff_of(policy_).after(earlier->second.backoff);
  }
  const Node& node = ledger_.node(differs.node);
  memory_.unhelpful[group.id] = {.as_found = with_pods_of(std::make_shared<const Node>(node), differs.node, ledger_),
                                 .description = description_of(*cluster_.groups[group.index].group),
                                 .nodes_since = since,
                                 .filter = std::string{type_name(differs.failure)},
                                 .difference = sentence(differs.failure),
                                 .found = now_,
                                 .backoff = backoff};
  differences_.push_back({group.id, node.name, sentence(differs.failure)});
}

// Once is bad luck. Again, and something that we cannot see may start on every new node.
void PurchaseReview::note_filled(PodHistory& history) const {
  history.purchase.value().own = false;
  history.filled_group = history.purchase.value().group;
  ++history.filled_purchases;
  if (history.filled_purchases == 1) return;
  history.buys_again_at = now_ + backoff_of(policy_).doubled(history.filled_purchases - 2);
}

void PurchaseReview::settle_purchases(const PodGroup& pod_group) {
  std::map<std::pair<Symbol, Time>, Finding> findings;
  for (const Pod* pod : pod_group.pods) {
    PodHistory* history = histories_.find(*pod);
    Candidate* group = history != nullptr && history->purchase ? candidate(history->purchase->group) : nullptr;
    if (group == nullptr) continue;
    const Purchase purchase = *history->purchase;
    const auto [known, is_new] = findings.try_emplace({purchase.group, purchase.nodes_since});
    if (is_new) known->second = examine(pod_group.sample(), *group, purchase.nodes_since);
    history->had_node = history->had_node || !std::holds_alternative<NotCome>(known->second);
    match(
        known->second, [](NotCome) {}, [](Served) {},
        [&](Filled) {
          if (purchase.own && pod_group.origin != Origin::Headroom)
            note_filled(*history);  // headroom is there to be filled
        },
        [&](const Differs& differs) {
          note_difference(differs, *group, purchase.nodes_since);
          // A machine that died says nothing of the next one, so its pods wait only for the back-off.
          if (purchase.own && ledger_.node(differs.node).ready) history->failed_groups.push_back(group->id);
          history->purchase.reset();
        });
  }
}

bool PurchaseReview::fails_likewise(const Pod& pod, const UnhelpfulNode& unhelpful) {
  const Ledger::Mark before = ledger_.mark();
  const NodeId node = ledger_.add_node(unhelpful.as_found.node, unhelpful.as_found.modelled_on);
  for (const PodPtr& daemon : unhelpful.as_found.daemons) ledger_.place(*daemon, node);
  const std::vector<FilterFailure> failures = ledger_.fitter(pod).why_not(node);
  ledger_.rollback(before);
  return std::ranges::any_of(failures, [&](const FilterFailure& each) { return type_name(each) == unhelpful.filter; });
}

bool PurchaseReview::has_recovered(const Pod& pod, const Candidate& group, Time since) {
  return std::ranges::any_of(arrivals(group, since), [&](NodeId node) {
    return !promised_.contains(node) && why_not_if_empty(pod, node, ledger_).empty();
  });
}

std::vector<std::pair<Hold, bool>> PurchaseReview::holds_for(const PodGroup& pod_group) {
  const Pod& sample = pod_group.sample();
  std::vector<std::pair<Hold, bool>> holds;
  std::vector<Symbol> recovered;
  for (const auto& [id, unhelpful] : memory_.unhelpful) {
    Candidate* group = candidate(id);
    if (group == nullptr) continue;
    const bool likewise = fails_likewise(sample, unhelpful) && template_fits(*group, sample);
    if (has_recovered(sample, *group, unhelpful.nodes_since)) {
      if (likewise) recovered.push_back(id);
      continue;
    }
    const Symbol why =
        fmt::format("whose new node {} did not help: {}", unhelpful.as_found.node->name, unhelpful.difference);
    holds.emplace_back(Hold{id, why}, likewise && now_ < unhelpful.found + unhelpful.backoff);
  }
  for (const Symbol& id : recovered) memory_.unhelpful.erase(id);
  return holds;
}

void PurchaseReview::split(const PodGroup& pod_group, std::vector<PodGroup>& parts) {
  static const Symbol filled_up = "whose new nodes were filled by newer pods, more than once";
  const std::vector<std::pair<Hold, bool>> possible = holds_for(pod_group);
  std::map<std::pair<std::vector<Hold>, bool>, std::size_t> positions;
  PodHistory blank;
  for (const Pod* pod : pod_group.pods) {
    PodHistory* found = histories_.find(*pod);
    PodHistory& history = found != nullptr ? *found : blank;
    std::erase_if(history.failed_groups, [&](const Symbol& id) { return !memory_.unhelpful.contains(id); });
    std::vector<Hold> holds;
    for (const auto& [hold, holds_all] : possible) {
      if (holds_all || std::ranges::count(history.failed_groups, hold.group) > 0) holds.push_back(hold);
    }
    if (now_ < history.buys_again_at) holds.push_back({history.filled_group, filled_up});
    // Once it has had a node, our own filters decide whether it needs another, whatever the scheduler says.
    const bool tries_present = history.had_node || (pod_group.tries_present_nodes &&
                                                    !(cluster_.has_provider && histories_.needs_new_node(*pod)));
    const auto [position, is_new] = positions.try_emplace({holds, tries_present}, parts.size());
    if (is_new)
      parts.push_back({.origin = pod_group.origin,
                       .buys_nodes = true,
                       .tries_present_nodes = tries_present,
                       .holds = std::move(holds)});
    parts[position->second].pods.push_back(pod);
  }
}

std::vector<PodGroup> PurchaseReview::review(const std::vector<PodGroup>& pod_groups) {
  for (const PodGroup& pod_group : pod_groups) settle_purchases(pod_group);
  std::vector<PodGroup> parts;
  for (const PodGroup& pod_group : pod_groups) split(pod_group, parts);
  return parts;
}

}  // namespace stepdown
