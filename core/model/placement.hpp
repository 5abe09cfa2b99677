#pragma once

// The parts of a pod's spec that say where it may run. Preferences are left out: they never rule out a node.

#include <cstdint>
#include <optional>
#include <vector>

#include "core/model/selector.hpp"
#include "core/model/taint.hpp"

namespace stepdown {

// A term with no requirement matches no node.
struct NodeSelectorTerm {
  Selector labels;
  Selector fields;
  auto operator<=>(const NodeSelectorTerm&) const = default;
};

// Any one term is enough.
using NodeAffinity = std::vector<NodeSelectorTerm>;

// What a pod asks of the node itself, whatever else runs there.
struct NodeRules {
  Labels node_selector;
  std::optional<NodeAffinity> affinity;
  std::vector<Toleration> tolerations;
  bool operator==(const NodeRules&) const = default;
};

struct HostPort {
  Symbol ip;  // empty: every address
  Symbol protocol;
  std::int32_t port = 0;
  auto operator<=>(const HostPort&) const = default;
};

struct PodAffinityTerm {
  Symbol topology_key;
  std::optional<Selector> selector;
  FewSymbols namespaces;  // the pod's own, where the spec gives neither a list nor a selector
  std::optional<Selector> namespace_selector;
  std::strong_ordering operator<=>(const PodAffinityTerm&) const = default;
};

struct SpreadConstraint {
  Symbol topology_key;
  std::optional<Selector> selector;
  std::int32_t max_skew = 1;
  std::int32_t min_domains = 1;
  bool honors_node_affinity = true;
  bool honors_taints = false;
  auto operator<=>(const SpreadConstraint&) const = default;
};

struct ClaimRef {
  Symbol name;
  bool ephemeral = false;  // made for this pod, and gone with it
  auto operator<=>(const ClaimRef&) const = default;
};

// Storage that is attached to a node. In-tree kinds go by the CSI driver that has replaced them.
struct Disk {
  Symbol driver;
  Symbol handle;
  auto operator<=>(const Disk&) const = default;
};

// A disk that a pod names in its own spec.
struct InlineDisk {
  Disk disk;
  bool shareable = false;  // with other pods on the node that say the same
  auto operator<=>(const InlineDisk&) const = default;
};

}  // namespace stepdown
