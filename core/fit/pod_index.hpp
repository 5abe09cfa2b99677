#pragma once

#include <list>
#include <span>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "core/fit/identity.hpp"
#include "core/fit/node_id.hpp"
#include "core/fit/node_info.hpp"
#include "core/fit/pod_query.hpp"

namespace stepdown {

struct PlacedPod {
  const Pod* pod = nullptr;
  NodeId node = 0;
};

// Finds the pods that a query may match. A label is indexed in a namespace when a query first needs it there, so a
// cluster pays only for the labels that its pods select on.
class PodIndex {
 public:
  void reserve(std::size_t pods) { placed_pods_.reserve(pods); }
  // The entry is not present yet.
  PlacedPodId add(const Pod& pod, NodeId node);
  void drop_last();

  [[nodiscard]] const PlacedPod& operator[](PlacedPodId placed) const { return placed_pods_[placed]; }
  // A pod that is lifted leaves its entry, so that undoing it moves nothing.
  [[nodiscard]] bool present(PlacedPodId placed) const { return present_[placed]; }
  void set_present(PlacedPodId placed, bool present) { present_[placed] = present; }
  // Every entry whose pod matches, among others, once each.
  [[nodiscard]] std::vector<PlacedPodId> candidates(const PodQuery& query);

 private:
  using PlacedPodIds = absl::InlinedVector<PlacedPodId, 4>;  // many a label has a value for each run
  using ByValue = ByIdentity<PlacedPodIds>;
  // The entries of one namespace, or of all.
  struct LabelIndex {
    PlacedPodIds placed_ids;
    std::list<std::pair<Symbol, ByValue>> by_label;

    [[nodiscard]] ByValue& indexed_by(const Symbol& label, std::span<const PlacedPod> all);
  };

  // Calls `visit` with each list that the pod's entries belong in.
  template <class Visit>
  void for_each_list(const Pod& pod, const Visit& visit);
  void index_by_namespace();

  std::vector<PlacedPod> placed_pods_;
  std::vector<bool> present_;       // apart, so that it stays in the processor's cache
  ByIdentity<LabelIndex> indexes_;  // empty until the first query
};

}  // namespace stepdown
