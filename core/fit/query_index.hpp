#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "core/fit/identity.hpp"
#include "core/fit/pod_query.hpp"

namespace stepdown {

// The reverse of PodIndex: finds, from a pod's labels, the entries whose query may match it.
template <class Entry>
class QueryIndex {
 public:
  // The names in the query must outlive the index.
  void add(const PodQuery& query, Entry entry) {
    for (const Symbol& ns : query.namespaces()) {
      const Requirement* anchor = least_used_anchor(query, ns);
      if (anchor == nullptr) {
        unanchored_[identity(ns)].push_back(entry);
        continue;
      }
      labels_.insert(identity(anchor->key));
      spans_namespaces_ = spans_namespaces_ || ns.empty();
      for (const Symbol& value : anchor->values) entries_[key(ns, anchor->key, value)].push_back(entry);
    }
  }

  // Visits each entry at most once.
  template <class Visit>
  void for_each_candidate(const Pod& pod, const Visit& visit) const {
    if (entries_.empty() && unanchored_.empty()) return;
    const auto visit_all = [&](const std::vector<Entry>* entries) {
      if (entries != nullptr) std::ranges::for_each(*entries, visit);
    };
    if (!unanchored_.empty()) {
      visit_all(find_in(unanchored_, identity({})));
      if (!pod.ns.empty()) visit_all(find_in(unanchored_, identity(pod.ns)));
    }
    for (const auto& [label, value] : *pod.labels) {
      if (!labels_.contains(identity(label))) continue;
      if (spans_namespaces_) visit_all(find_in(entries_, key({}, label, value)));
      if (!pod.ns.empty()) visit_all(find_in(entries_, key(pod.ns, label, value)));
    }
  }

 private:
  using Key = std::array<Identity, 3>;

  static Key key(const Symbol& ns, const Symbol& label, const Symbol& value) {
    return {identity(ns), identity(label), identity(value)};
  }

  // Keeps queries that share one label, and differ in another, from piling up under the first.
  const Requirement* least_used_anchor(const PodQuery& query, const Symbol& ns) const {
    const auto uses = [&](const Requirement& anchor) {
      std::size_t count = 0;
      for (const Symbol& value : anchor.values) {
        if (const auto* entries = find_in(entries_, key(ns, anchor.key, value))) count += entries->size();
      }
      return count;
    };
    return query.anchors().empty() ? nullptr : &*std::ranges::min_element(query.anchors(), {}, uses);
  }

  ByIdentities<3, std::vector<Entry>> entries_;
  ByIdentity<std::vector<Entry>> unanchored_;  // by namespace
  // These two spare look-ups in `entries_`, which is too large to stay in the processor's cache.
  boost::unordered_flat_set<Identity> labels_;
  bool spans_namespaces_ = false;
};

}  // namespace stepdown
