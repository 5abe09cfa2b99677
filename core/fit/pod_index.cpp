#include "core/fit/pod_index.hpp"

#include <numeric>

#include <boost/iterator/counting_iterator.hpp>

namespace stepdown {
namespace {

const Symbol kEveryNamespace;

}  // namespace

template <class Visit>
void PodIndex::for_each_list(const Pod& pod, const Visit& visit) {
  const auto visit_shelf = [&](LabelIndex& index) {
    visit(index.placed_ids);
    for (auto& [label, by_value] : index.by_label) {
      if (const Symbol* value = pod.labels->find(label)) visit(by_value[identity(*value)]);
    }
  };
  visit_shelf(indexes_[identity(kEveryNamespace)]);
  if (pod.ns != kEveryNamespace) visit_shelf(indexes_[identity(pod.ns)]);
}

void PodIndex::index_by_namespace() {
  PlacedPodIds& all = indexes_[identity(kEveryNamespace)].placed_ids;
  all.resize(placed_pods_.size());
  std::iota(all.begin(), all.end(), 0);
  // The pods of a namespace are mostly neighbours.
  for (PlacedPodId first = 0, end = 0; first < placed_pods_.size(); first = end) {
    const Symbol& ns = placed_pods_[first].pod->ns;
    while (end < placed_pods_.size() && placed_pods_[end].pod->ns == ns) ++end;
    if (ns == kEveryNamespace) continue;
    PlacedPodIds& ids = indexes_[identity(ns)].placed_ids;
    ids.insert(ids.end(), boost::make_counting_iterator(first), boost::make_counting_iterator(end));
  }
}

PlacedPodId PodIndex::add(const Pod& pod, NodeId node) {
  const auto placed = static_cast<PlacedPodId>(placed_pods_.size());
  placed_pods_.push_back({&pod, node});
  present_.push_back(false);
  if (!indexes_.empty()) for_each_list(pod, [&](PlacedPodIds& list) { list.push_back(placed); });
  return placed;
}

void PodIndex::drop_last() {
  if (!indexes_.empty()) for_each_list(*placed_pods_.back().pod, [](PlacedPodIds& list) { list.pop_back(); });
  placed_pods_.pop_back();
  present_.pop_back();
}

PodIndex::ByValue& PodIndex::LabelIndex::indexed_by(const Symbol& label, std::span<const PlacedPod> all) {
  for (auto& [indexed, by_value] : by_label) {
    if (indexed == label) return by_value;
  }
  ByValue& by_value = by_label.emplace_back(label, ByValue{}).second;
  for (const PlacedPodId placed : placed_ids) {
    if (const Symbol* value = all[placed].pod->labels->find(label)) by_value[identity(*value)].push_back(placed);
  }
  return by_value;
}

std::vector<PlacedPodId> PodIndex::candidates(const PodQuery& query) {
  if (indexes_.empty()) index_by_namespace();
  std::vector<PlacedPodId> found;
  for (const Symbol& ns : query.namespaces()) {
    LabelIndex* index = find_in(indexes_, identity(ns));
    if (index == nullptr) continue;
    // The rarest anchor: Tekton's selectors name a component that every run shares, and then the run.
    std::vector<std::span<const PlacedPodId>> shortest{index->placed_ids};
    std::size_t fewest = index->placed_ids.size();
    for (const Requirement& anchor : query.anchors()) {
      ByValue& by_value = index->indexed_by(anchor.key, placed_pods_);
      std::vector<std::span<const PlacedPodId>> lists;
      std::size_t count = 0;
      for (const Symbol& value : anchor.values) {
        if (const PlacedPodIds* list = find_in(by_value, identity(value))) count += lists.emplace_back(*list).size();
      }
      if (count < fewest) std::tie(shortest, fewest) = std::pair{std::move(lists), count};
    }
    for (const auto list : shortest) found.insert(found.end(), list.begin(), list.end());
  }
  return found;
}

}  // namespace stepdown
