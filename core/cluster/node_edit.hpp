#pragma once

// Every change that we make to a Node's taints, annotations and cordon.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/node.hpp"

namespace stepdown {

// A taint to set, with its timer, or to lift.
struct TaintChange {
  Symbol key;
  std::optional<Time> since;

  // Absent if it is to be lifted.
  [[nodiscard]] std::optional<Taint> taint() const;
  bool operator==(const TaintChange&) const = default;
};

enum class Cordon : std::uint8_t { Leave, Set, LiftOurs };

struct NodeEdit {
  Symbol node;
  std::string uid;  // if it is given, a node of another is left alone
  std::vector<TaintChange> taints;
  std::map<Symbol, std::optional<Symbol>> annotations;  // one with no value is removed
  Cordon cordon = Cordon::Leave;
  std::optional<bool> closed;                      // whether it is to have the taint that keeps booked room
  bool unless_deleting = false;                    // a node that is_being_deleted() is left alone
  std::map<Symbol, std::optional<Symbol>> labels;  // like the annotations
};

// Sets and lifts these taints. Each one that we share with Cluster Autoscaler has an annotation that says it is ours.
[[nodiscard]] NodeEdit retaint_edit(const Symbol& node, std::vector<TaintChange> changes);

}  // namespace stepdown
