#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "core/fit/domain_counts.hpp"
#include "core/fit/pod_index.hpp"
#include "core/fit/query_index.hpp"

namespace stepdown {

// The counts behind one spec's terms and constraints, in the order of the spec's lists.
struct PeerCounts {
  std::optional<std::string> fault;  // if set, there are no counts
  std::vector<const DomainCounts*> affinity;
  std::vector<const DomainCounts*> anti_affinity;
  std::vector<const DomainCounts*> spread;
};

// Where the pods are that carry an anti-affinity term.
struct ExistingAntiAffinity {
  PodAffinityTerm term;
  DomainCounts holders;
};

using ExistingAntiAffinities = absl::InlinedVector<const ExistingAntiAffinity*, 2>;

// Counts pods by topology domain, for pod affinity and topology spread. A count is taken when a pod first asks for
// it, and kept up to date from then on. What it hands out stays where it is for as long as it lives.
class TopologyCounts {
 public:
  TopologyCounts(const Objects& objects, const std::vector<NodeInfo>& node_infos);
  TopologyCounts(const TopologyCounts&) = delete;
  TopologyCounts& operator=(const TopologyCounts&) = delete;
  ~TopologyCounts();

  // The ledger reports each of its changes. The node is the last of its nodes, and absent.
  void node_appended();
  void node_dropped();
  void set_present(NodeId node, bool present);
  // A new entry is vacant, and so must be the last one when it is dropped.
  PlacedPodId add_placed_pod(const Pod& pod, NodeId node) { return pods_.add(pod, node); }
  void drop_last_placed_pod() { pods_.drop_last(); }
  [[nodiscard]] const PlacedPod& placed_pod(PlacedPodId id) const { return pods_[id]; }
  // The caller has the entry's contents at hand, which spares reading them.
  void set_pod_present(PlacedPodId id, const PlacedPod& placed, bool present);

  [[nodiscard]] bool has_counts() const { return !counts_.empty(); }
  [[nodiscard]] const PeerCounts& counts_for(const Pod& pod);
  // The terms of placed pods that select this one.
  [[nodiscard]] ExistingAntiAffinities anti_affinities_selecting(const Pod& pod);
  [[nodiscard]] bool selects(const DomainCounts& domain_counts, const Pod& pod) {
    return domain_counts.query().matches(pod, namespaces_);
  }
  [[nodiscard]] const Topology& topology(const TopologyScope& scope);

 private:
  // Spread leaves terminating pods out, where affinity counts them.
  enum class Terminating : std::uint8_t { Count, Skip };
  struct Question {
    std::vector<PodAffinityTerm> terms;
    const Topology* topology = nullptr;
    Terminating terminating = Terminating::Count;
    bool operator==(const Question&) const = default;
  };
  struct Count {
    DomainCounts domain_counts;
    Terminating terminating;
  };
  struct Hasher {
    template <class T>
    std::size_t operator()(const T& value) const;
  };

  const DomainCounts& domain_counts(Question question);
  const DomainCounts& spread_counts(const SpreadConstraint& constraint, const Pod& pod);
  PeerCounts take_counts(const Pod& pod);
  void record(Count& count, const PlacedPod& placed, std::int32_t change);
  const std::vector<ExistingAntiAffinity*>& terms_held_by(const Shared<PodSpec>& spec);

  const std::vector<NodeInfo>& node_infos_;
  NamespaceLabels namespaces_;
  PodIndex pods_;
  std::map<TopologyScope, Topology> topologies_;

  std::unordered_map<Question, Count, Hasher> counts_;
  QueryIndex<Count*> counts_by_label_;
  std::unordered_map<std::pair<Shared<PodSpec>, Symbol>, PeerCounts, Hasher> counts_by_spec_;  // and namespace

  std::unordered_map<PodAffinityTerm, ExistingAntiAffinity, Hasher> anti_affinities_;
  QueryIndex<const ExistingAntiAffinity*> anti_affinities_by_label_;
  boost::unordered_flat_map<Shared<PodSpec>, std::vector<ExistingAntiAffinity*>> anti_affinities_by_spec_;
};

}  // namespace stepdown
