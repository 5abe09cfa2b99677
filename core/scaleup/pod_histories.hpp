#pragma once

// What has happened to each waiting pod so far.

#include <span>
#include <unordered_map>

#include "core/demand/need.hpp"
#include "core/scaleup/memory.hpp"

namespace stepdown {

// One pass's working copy of ScaleUpMemory::pods. Only pods that still wait are in it.
class PodHistories {
 public:
  PodHistories(std::span<const Need> needs, const ScaleUpMemory& memory, Time now);

  // Null if nothing has happened to the pod.
  [[nodiscard]] PodHistory* find(const Pod& pod);
  [[nodiscard]] PodHistory& of(const Pod& pod) { return entries_[&pod].history; }

  // Notes that the pod has no node of its own though one has room. Returns whether that has lasted too long to be the
  // scheduler's usual delay.
  bool note_refused(const Pod& pod);
  // Whether the scheduler has refused the pod for so long that a new node is worth one try.
  [[nodiscard]] bool needs_new_node(const Pod& pod) const;
  // Notes that the pod has a place in this pass. A pod with none no longer counts on any purchase.
  void note_placed(const Pod& pod);

  void save(ScaleUpMemory& memory) &&;

 private:
  struct Entry {
    PodHistory history;
    bool refused = false;  // these two in this pass
    bool placed = false;
  };

  std::unordered_map<const Pod*, Entry> entries_;
  Time now_;
};

}  // namespace stepdown
