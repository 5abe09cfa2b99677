#include "core/fit/room_index.hpp"

#include <algorithm>
#include <bit>

#include "core/fit/identity.hpp"

namespace stepdown {

RoomIndex::RoomIndex(std::size_t size) : leaves_(std::bit_ceil(size)), tree_(2 * leaves_) {}

RoomIndex::Room RoomIndex::room_of(const Resources& resources) {
  // Never reverses the order of two amounts, and needs no division.
  const auto coarse = [](Quantity amount) {
    return static_cast<float>(static_cast<std::int64_t>(std::clamp<Int128>(amount.to_nanos() >> 16, 0, INT64_MAX)));
  };
  return {coarse(resources.pods), coarse(resources.cpu), coarse(resources.memory)};
}

void RoomIndex::set(std::size_t position, const Resources& free) {
  Room most = room_of(free);
  for (std::size_t at = leaves_ + position; at > 0 && !SameElements{}(tree_[at], most); at /= 2) {
    tree_[at] = most;
    std::ranges::transform(most, tree_[at ^ 1], most.begin(), std::ranges::max);
  }
}

std::optional<std::size_t> RoomIndex::find(const Resources& request, std::size_t start) const {
  if (start >= leaves_) return std::nullopt;
  Room wanted = room_of(request);
  wanted.front() = std::max(wanted.front(), 1.0F);
  std::size_t at = leaves_ + start;
  while (true) {
    if (std::ranges::equal(tree_[at], wanted, std::greater_equal{})) {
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
