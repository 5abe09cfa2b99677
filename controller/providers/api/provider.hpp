#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "core/cluster/group.hpp"

namespace stepdown {

// A source of nodes. Every member may be called from any thread.
class Provider {
 public:
  virtual ~Provider() = default;

  // The latest complete view, or null before the first. Never waits on the network: when the cloud is slow or
  // failing, the old view stays and its date shows it.
  [[nodiscard]] virtual std::shared_ptr<const CloudView> view() const = 0;

  // Called once, on becoming the controller that acts and before any command; never in a dry run. Undoes what a
  // predecessor left half done. A provider writes nothing before this. Throws Error, and is then called again.
  virtual void take_over(std::stop_token stop) = 0;

  // Blocks, within time limits of its own, until the cloud has taken or refused the command. Does not throw.
  // Of one group's commands, only a growing Resize and the deletion of a Node's instance may run side by side.
  // Whatever the view said, the provider checks again, and answers Outdated if it no longer holds.
  [[nodiscard]] virtual Outcome execute(const CloudCommand& command, std::stop_token stop) = 0;
};

// The caller rechecks a node just before it asks for its deletion, so a deletion is sent this soon or not at all.
inline constexpr Duration kMaxDeletionDelay = 10s;

// The answer to CreateGroup and DeleteGroup from a provider that has neither.
[[nodiscard]] Outcome unsupported_command();

// The instances that count toward a group's target.
[[nodiscard]] int count_live(const std::vector<Instance>& instances);

}  // namespace stepdown
