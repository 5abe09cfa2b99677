#pragma once

// What will never be a node: instances that failed or never registered, target that no instance fills, and
// auto-provisioned groups that stand empty. An instance with no Node is not proof of a dead machine, so each needs
// more.

#include <optional>
#include <string>
#include <vector>

#include "core/cluster/state.hpp"

namespace stepdown {

// Why an instance with no Node is left alone.
struct InstanceKept {
  enum class Reason : std::uint8_t {
    MayBeANode,
    RegisteredElsewhere,
    MayBeAnotherClusters,
    ProviderCannotRemove,
    NodeGroupMinSizeReached,
  };

  Reason reason;
  std::string message;  // a clause in lower case
};

[[nodiscard]] std::string_view name_of(InstanceKept::Reason reason);

struct UnregisteredInstance {
  Symbol group;
  const Instance* instance = nullptr;
  bool failed = false;  // else it may yet register
  std::optional<InstanceKept> kept;
};

struct CleanupCommand {
  CloudCommand command;
  bool ends_a_machine = false;  // else the cloud runs none for it
};

struct Cleanup {
  std::vector<UnregisteredInstance> unregistered;
  std::vector<CleanupCommand> commands;  // each is for a removal to carry out, with its checks
};

// `cluster` was assessed from these nodes and this memory.
[[nodiscard]] Cleanup plan_cleanup(const All<Node>& nodes, const ClusterState& cluster, const ClusterMemory& memory,
                                   const ClusterPolicy& policy, Time now);

}  // namespace stepdown
