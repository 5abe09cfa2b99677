#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/model/resources.hpp"

namespace stepdown {

// Finds the first of a row of nodes that may have room, without visiting the full ones before it.
class RoomIndex {
 public:
  // Every node starts with no room.
  explicit RoomIndex(std::size_t size);

  void set(std::size_t position, const Resources& free);

  // The first position from `start` on that may have the cpu, memory and pod count that are asked for.
  [[nodiscard]] std::optional<std::size_t> find(const Resources& request, std::size_t start) const;

 private:
  using Room = std::array<float, 3>;

  [[nodiscard]] static Room room_of(const Resources& resources);

  std::size_t leaves_;
  std::vector<Room> tree_;  // a heap; each entry has the most of each resource among the leaves below it
};

}  // namespace stepdown
