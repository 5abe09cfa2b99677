#include "core/fit/census.hpp"

#include "core/model/hash.hpp"

namespace stepdown {
namespace {

std::optional<std::string> first_fault(const std::vector<PodAffinityTerm>& terms) {
  for (const PodAffinityTerm& term : terms) {
    if (auto fault = fault_of(term)) return fault;
  }
  return std::nullopt;
}

PodAffinityTerm term_of(const SpreadConstraint& constraint, const Pod& pod) {
  return {constraint.topology_key, constraint.selector, {pod.ns}};
}

}  // namespace

template <class T>
std::size_t Census::Hasher::operator()(const T& value) const {
  return Hash{}(value);
}

Census::Census(const Objects& objects, const std::vector<Slot>& slots)
    : slots_(slots), namespaces_(objects.namespaces) {
  pods_.reserve(objects.pods.size());
}

Census::~Census() = default;

void Census::node_appended() {
  for (auto& [scope, topology] : topologies_) topology.append(*slots_.back().node);
}

void Census::node_dropped() {
  for (auto& [scope, topology] : topologies_) topology.drop_last();
}

void Census::set_present(NodeId node, bool present) {
  for (auto& [scope, topology] : topologies_) topology.set_present(node, present);
}

const Pod& Census::set_taken(SeatId id, bool taken) {
  Seat& seat = pods_[id];
  seat.taken = taken;
  const std::int32_t change = taken ? 1 : -1;
  counts_by_label_.for_each_candidate(*seat.pod, [&](Count* count) { record(*count, seat, change); });
  if (!seat.pod->spec->anti_affinity.empty()) {
    for (Repeller* repeller : terms_held_by(seat.pod->spec)) repeller->holders.add(seat.node, change);
  }
  return *seat.pod;
}

void Census::record(Count& count, const Seat& seat, std::int32_t change) {
  if (count.terminating == Terminating::Skip && seat.pod->terminating()) return;
  if (selects(count.tally, *seat.pod)) count.tally.add(seat.node, change);
}

const Topology& Census::topology(const TopologyScope& scope) {
  const auto [entry, is_new] = topologies_.try_emplace(scope, scope);
  for (NodeId node = 0; is_new && node < slots_.size(); ++node) {
    entry->second.append(*slots_[node].node);
    if (slots_[node].present) entry->second.set_present(node, true);
  }
  return entry->second;
}

const Tally& Census::tally(Question question) {
  if (const Count* known = find_in(counts_, question)) return known->tally;
  Count fresh{{PodQuery{question.terms}, *question.topology}, question.terminating};
  Count& count = counts_.emplace(std::move(question), std::move(fresh)).first->second;
  for (const SeatId seat : pods_.candidates(count.tally.query())) {
    if (pods_[seat].taken) record(count, pods_[seat], 1);
  }
  counts_by_label_.add(count.tally.query(), &count);
  return count.tally;
}

const Tally& Census::spread_tally(const SpreadConstraint& constraint, const Pod& pod) {
  const NodeRules& rules = *pod.spec->node_rules;
  TopologyScope scope{constraint.topology_key};
  for (const SpreadConstraint& other : pod.spec->spread) {
    if (other.topology_key != scope.label) scope.also_labelled.push_back(other.topology_key);
  }
  if (constraint.honors_node_affinity) {
    scope.node_selector = rules.node_selector;
    scope.affinity = rules.affinity;
  }
  if (constraint.honors_taints) scope.tolerations = rules.tolerations;

  PodAffinityTerm term = term_of(constraint, pod);
  if (term.selector == Selector{}) term.selector.reset();  // here alone, the scheduler counts no pod for an empty one
  return tally({{std::move(term)}, &topology(scope), Terminating::Skip});
}

PeerCounts Census::take_counts(const Pod& pod) {
  const PodSpec& spec = *pod.spec;
  std::vector<PodAffinityTerm> all_terms = spec.affinity;
  all_terms.insert(all_terms.end(), spec.anti_affinity.begin(), spec.anti_affinity.end());
  for (const SpreadConstraint& constraint : spec.spread) all_terms.push_back(term_of(constraint, pod));
  PeerCounts counts{first_fault(all_terms)};
  if (counts.fault) return counts;

  // A pod attracts only if it matches all of the affinity terms, but repels if it matches any one.
  for (const PodAffinityTerm& term : spec.affinity) {
    counts.affinity.push_back(&tally({spec.affinity, &topology({term.topology_key})}));
  }
  for (const PodAffinityTerm& term : spec.anti_affinity) {
    counts.anti_affinity.push_back(&tally({{term}, &topology({term.topology_key})}));
  }
  for (const SpreadConstraint& constraint : spec.spread) counts.spread.push_back(&spread_tally(constraint, pod));
  return counts;
}

const PeerCounts& Census::counts_for(const Pod& pod) {
  static const PeerCounts none;
  if (pod.spec->affinity.empty() && pod.spec->anti_affinity.empty() && pod.spec->spread.empty()) return none;
  const auto [entry, is_new] = counts_by_spec_.try_emplace({pod.spec, pod.ns});
  if (is_new) entry->second = take_counts(pod);
  return entry->second;
}

const std::vector<Repeller*>& Census::terms_held_by(const Shared<PodSpec>& spec) {
  const auto [held, is_new] = repellers_by_spec_.try_emplace(spec);
  // The scheduler drops all of a bound pod's terms if it cannot parse one.
  if (!is_new || first_fault(spec->anti_affinity)) return held->second;
  for (const PodAffinityTerm& term : spec->anti_affinity) {
    Repeller* repeller = find_in(repellers_, term);
    if (repeller == nullptr) {
      Repeller fresh{term, {PodQuery{{term}}, topology({term.topology_key})}};
      repeller = &repellers_.emplace(term, std::move(fresh)).first->second;
      repellers_by_label_.add(repeller->holders.query(), repeller);
    }
    held->second.push_back(repeller);
  }
  return held->second;
}

std::vector<const Repeller*> Census::repellers_of(const Pod& pod) {
  std::vector<const Repeller*> found;
  repellers_by_label_.for_each_candidate(pod, [&](const Repeller* repeller) {
    if (!repeller->holders.empty() && selects(repeller->holders, pod)) found.push_back(repeller);
  });
  return found;
}

}  // namespace stepdown
