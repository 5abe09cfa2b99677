#pragma once

// The two extended resources by which a node offers room for runs, and an anchor books it.

#include "core/model/demand.hpp"

namespace stepdown {

inline const Symbol kRunMillicores = "stepdown.dev/run-millicores";  // an extended resource must be a whole number
inline const Symbol kRunMemory = "stepdown.dev/run-memory";

[[nodiscard]] inline bool is_run_room(const Symbol& resource) {
  return resource == kRunMillicores || resource == kRunMemory;
}

// What a node's allocatable offers, or a pod's request books.
[[nodiscard]] inline Compute run_room_in(const Resources& resources) {
  return {Quantity::millis(resources.others.get(kRunMillicores).to_units()), resources.others.get(kRunMemory)};
}

[[nodiscard]] inline bool has_run_room(const Resources& resources) { return run_room_in(resources) != Compute{}; }

// Zero, or less, takes it away.
inline void set_run_room(Resources& resources, const Compute& room) {
  const Compute amount = room.at_least({});
  resources.set(kRunMillicores, Quantity::units(amount.cpu.to_millis()));
  resources.set(kRunMemory, Quantity::units(amount.memory.to_units()));
}

}  // namespace stepdown
