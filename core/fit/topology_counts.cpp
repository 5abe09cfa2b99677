#include "core/fit/topology_counts.hpp"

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
std::size_t TopologyCounts::Hasher::operator()(const T& value) const {
  return Hash{}(value);
}

TopologyCounts::TopologyCounts(const Objects& objects, const std::vector<NodeInfo>& node_infos)
    : node_infos_(node_infos), namespaces_(objects.namespaces) {
  pods_.reserve(2 * objects.pods.size());  // a plan seldom moves more pods than there are
}

TopologyCounts::~TopologyCounts() = default;

void TopologyCounts::node_appended() {
  for (auto& [scope, topology] : topologies_) topology.append(*node_infos_.back().node);
}

void TopologyCounts::node_dropped() {
  for (auto& [scope, topology] : topologies_) topology.drop_last();
}

void TopologyCounts::set_present(NodeId node, bool present) {
  for (auto& [scope, topology] : topologies_) topology.set_present(node, present);
}

void TopologyCounts::set_pod_present(PlacedPodId id, const PlacedPod& placed, bool present) {
  pods_.set_present(id, present);
  const std::int32_t change = present ? 1 : -1;
  counts_by_label_.for_each_candidate(*placed.pod, [&](Count* count) { record(*count, placed, change); });
  if (!placed.pod->spec->anti_affinity.empty()) {
    for (ExistingAntiAffinity* existing : terms_held_by(placed.pod->spec)) existing->holders.add(placed.node, change);
  }
}

void TopologyCounts::record(Count& count, const PlacedPod& placed, std::int32_t change) {
  if (count.terminating == Terminating::Skip && placed.pod->terminating()) return;
  if (selects(count.domain_counts, *placed.pod)) count.domain_counts.add(placed.node, change);
}

const Topology& TopologyCounts::topology(const TopologyScope& scope) {
  const auto [entry, is_new] = topologies_.try_emplace(scope, scope);
  for (NodeId node = 0; is_new && node < node_infos_.size(); ++node) {
    entry->second.append(*node_infos_[node].node);
    if (node_infos_[node].present) entry->second.set_present(node, true);
  }
  return entry->second;
}

const DomainCounts& TopologyCounts::domain_counts(Question question) {
  if (const Count* known = find_in(counts_, question)) return known->domain_counts;
  Count fresh{{PodQuery{question.terms}, *question.topology}, question.terminating};
  Count& count = counts_.emplace(std::move(question), std::move(fresh)).first->second;
  for (const PlacedPodId placed : pods_.candidates(count.domain_counts.query())) {
    if (pods_.present(placed)) record(count, pods_[placed], 1);
  }
  counts_by_label_.add(count.domain_counts.query(), &count);
  return count.domain_counts;
}

const DomainCounts& TopologyCounts::spread_counts(const SpreadConstraint& constraint, const Pod& pod) {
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
  return domain_counts({{std::move(term)}, &topology(scope), Terminating::Skip});
}

PeerCounts TopologyCounts::take_counts(const Pod& pod) {
  const PodSpec& spec = *pod.spec;
  std::vector<PodAffinityTerm> all_terms = spec.affinity;
  all_terms.insert(all_terms.end(), spec.anti_affinity.begin(), spec.anti_affinity.end());
  for (const SpreadConstraint& constraint : spec.spread) all_terms.push_back(term_of(constraint, pod));
  PeerCounts counts{first_fault(all_terms)};
  if (counts.fault) return counts;

  // A pod attracts only if it matches all of the affinity terms, but repels if it matches any one.
  for (const PodAffinityTerm& term : spec.affinity) {
    counts.affinity.push_back(&domain_counts({spec.affinity, &topology({term.topology_key})}));
  }
  for (const PodAffinityTerm& term : spec.anti_affinity) {
    counts.anti_affinity.push_back(&domain_counts({{term}, &topology({term.topology_key})}));
  }
  for (const SpreadConstraint& constraint : spec.spread) counts.spread.push_back(&spread_counts(constraint, pod));
  return counts;
}

const PeerCounts& TopologyCounts::counts_for(const Pod& pod) {
  static const PeerCounts none;
  if (pod.spec->affinity.empty() && pod.spec->anti_affinity.empty() && pod.spec->spread.empty()) return none;
  const auto [entry, is_new] = counts_by_spec_.try_emplace({pod.spec, pod.ns});
  if (is_new) entry->second = take_counts(pod);
  return entry->second;
}

const std::vector<ExistingAntiAffinity*>& TopologyCounts::terms_held_by(const Shared<PodSpec>& spec) {
  const auto [held, is_new] = anti_affinities_by_spec_.try_emplace(spec);
  // The scheduler drops all of a bound pod's terms if it cannot parse one.
  if (!is_new || first_fault(spec->anti_affinity)) return held->second;
  for (const PodAffinityTerm& term : spec->anti_affinity) {
    ExistingAntiAffinity* existing = find_in(anti_affinities_, term);
    if (existing == nullptr) {
      ExistingAntiAffinity fresh{term, {PodQuery{{term}}, topology({term.topology_key})}};
      existing = &anti_affinities_.emplace(term, std::move(fresh)).first->second;
      anti_affinities_by_label_.add(existing->holders.query(), existing);
    }
    held->second.push_back(existing);
  }
  return held->second;
}

ExistingAntiAffinities TopologyCounts::anti_affinities_selecting(const Pod& pod) {
  ExistingAntiAffinities found;
  anti_affinities_by_label_.for_each_candidate(pod, [&](const ExistingAntiAffinity* existing) {
    if (!existing->holders.empty() && selects(existing->holders, pod)) found.push_back(existing);
  });
  return found;
}

}  // namespace stepdown
