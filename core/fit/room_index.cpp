#include "core/fit/room_index.hpp"

#include <algorithm>
#include <bit>

namespace stepdown {

RoomIndex::RoomIndex(std::size_t size) : leaves_(std::bit_ceil(size)), tree_(2 * leaves_) {}

RoomIndex::Room RoomIndex::room_of(const Resources& resources) {
  return {std::max<std::int64_t>(resources.cpu.to_millis(), 0), std::max<std::int64_t>(resources.memory.to_units(), 0),
          std::max<std::int64_t>(resources.pods.to_units(), 0)};
}

void RoomIndex::set(std::size_t position, const Resources& free) {
  std::size_t at = leaves_ + position;
  tree_[at] = room_of(free);
  for (at /= 2; at > 0; at /= 2) {
    const Room& left = tree_[2 * at];
    const Room& right = tree_[2 * at + 1];
    tree_[at] = {std::max(left.cpu, right.cpu), std::max(left.memory, right.memory), std::max(left.pods, right.pods)};
  }
}

std::optional<std::size_t> RoomIndex::find(const Resources& request, std::size_t start) const {
  if (start >= leaves_) return std::nullopt;
  const Room wanted = room_of(request);
  std::size_t at = leaves_ + start;
  while (true) {
    const Room& room = tree_[at];
    if (room.cpu >= wanted.cpu && room.memory >= wanted.memory && room.pods >= std::max<std::int64_t>(wanted.pods, 1)) {
      if (at >= leaves_) return at - leaves_;
      at *= 2;
    } else {
      at >>= std::countr_one(at);  // up to the nearest left child, whose sibling comes next
      if (at == 0) return std::nullopt;
      ++at;
    }
  }
}

}  // namespace stepdown
