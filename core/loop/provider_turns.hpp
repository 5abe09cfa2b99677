#pragma once

// Whose turn it is to give a group's provider a command. A removal waits here and not inside the provider, so that its
// last recheck comes after the wait.

#include <cstdint>
#include <optional>
#include <vector>

#include "core/loop/messages.hpp"

namespace stepdown {

class ProviderTurns {
 public:
  enum class Kind : std::uint8_t {
    Growth,        // goes first, and need not wait for a node's deletion, which can take a minute
    NodeDeletion,  // names its victim, so a growth beside it can at worst buy one node too many
    Exclusive,     // may set the target outright, and could take back a growth that ran beside it
  };

  void request(CallId id, const Symbol& group, Kind kind) { tickets_.push_back({id, group, kind}); }
  // Ends the turn, or the wait for it.
  void release(CallId id);
  // The next whose turn has come, if any.
  [[nodiscard]] std::optional<CallId> grant();

 private:
  struct Ticket {
    CallId id;
    Symbol group;
    Kind kind;
    bool granted = false;
  };

  [[nodiscard]] bool may_begin(const Ticket& ticket) const;

  std::vector<Ticket> tickets_;  // oldest first
};

}  // namespace stepdown
