#include "core/loop/provider_turns.hpp"

#include <algorithm>

namespace stepdown {

void ProviderTurns::release(CallId id) {
  std::erase_if(tickets_, [&](const Ticket& ticket) { return ticket.id == id; });
}

std::optional<CallId> ProviderTurns::grant() {
  const auto next =
      std::ranges::find_if(tickets_, [&](const Ticket& each) { return !each.granted && may_begin(each); });
  if (next == tickets_.end()) return std::nullopt;
  next->granted = true;
  return next->id;
}

bool ProviderTurns::may_begin(const Ticket& ticket) const {
  return std::ranges::none_of(tickets_, [&](const Ticket& other) {
    if (other.group != ticket.group) return false;
    if (ticket.kind == Kind::Growth) return other.granted && other.kind != Kind::NodeDeletion;
    return other.granted || other.kind == Kind::Growth;
  });
}

}  // namespace stepdown
