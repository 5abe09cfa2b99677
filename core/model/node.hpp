#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/model/resources.hpp"
#include "core/model/taint.hpp"
#include "core/model/time.hpp"

namespace stepdown {

inline const Symbol kHostnameLabel = "kubernetes.io/hostname";

// How much a node advertises of the two resources that release 0.2.0 booked with.
enum class RunResources : std::uint8_t { None, Limited, Unlimited };

// A condition other than Ready that is out of its usual state.
struct NodeCondition {
  Symbol type;
  Time since;

  bool operator==(const NodeCondition&) const = default;
};

struct Node {
  Symbol name;
  std::string uid;
  std::string provider_id;
  Labels labels;
  Labels annotations;  // the short ones: no decision reads a long one
  std::vector<Taint> taints;
  Resources capacity;
  Resources allocatable;
  Time created;
  Time ready_changed;     // when the Ready condition last changed
  bool ready = false;     // the Ready condition
  bool impaired = false;  // under DiskPressure, or NetworkUnavailable
  bool cordoned = false;
  bool closed = false;  // by the taint that keeps booked room, which is not among `taints`
  RunResources run_resources = RunResources::None;
  bool terminating = false;
  bool undecodable = false;  // only its name, uid and provider ID are known
  std::vector<NodeCondition> conditions;

  [[nodiscard]] const Taint* find_taint(const Symbol& key) const {
    for (const Taint& taint : taints) {
      if (taint.key == key) return &taint;
    }
    return nullptr;
  }
  bool operator==(const Node&) const = default;
};

using NodePtr = std::shared_ptr<const Node>;

}  // namespace stepdown
