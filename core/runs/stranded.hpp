#pragma once

// A booking cannot be changed, so an anchor whose booking can never be met is let in by advertising more.

#include <map>

#include "core/fit/ledger.hpp"
#include "core/runs/room.hpp"

namespace stepdown {

// The least that some nodes must advertise. The ledger is of room.objects, and has no pending pod in it yet.
// An anchor is let onto the best node that it could use without its booking:
//   - at once, if a volume ties it to that node, as it does an assistant that has been made again;
//   - at once, if it booked more than any node that can be had now has;
//   - after `patience`, if no node would have the room even with no run on it.
[[nodiscard]] std::map<Symbol, Compute> room_for_stranded(const RunRoom& room, Ledger& ledger, Duration patience,
                                                          Time now);

}  // namespace stepdown
