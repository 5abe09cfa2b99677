#pragma once

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include <absl/container/inlined_vector.h>

namespace stepdown {

// A stable sort that works out each key once, where std::ranges would at every comparison.
template <class T, class Key>
void sort_by(std::vector<T>& items, const Key& key_of) {
  constexpr std::size_t kUsualSize = 64;
  absl::InlinedVector<std::pair<decltype(key_of(items.front())), std::size_t>, kUsualSize> keys;
  keys.reserve(items.size());
  for (const T& item : items) keys.emplace_back(key_of(item), keys.size());
  std::sort(keys.begin(), keys.end());
  absl::InlinedVector<T, kUsualSize> unsorted(std::make_move_iterator(items.begin()),
                                              std::make_move_iterator(items.end()));
  for (std::size_t at = 0; at < keys.size(); ++at) items[at] = std::move(unsorted[keys[at].second]);
}

// Puts every owner's first item before any owner's second, and so on. Whoever then takes only the front of the list
// shares it fairly, however many items one owner has.
template <class T, class Owner>
void take_turns(std::vector<T>& items, const Owner& owner_of) {
  std::unordered_map<std::decay_t<decltype(owner_of(items.front()))>, std::size_t> seen;
  sort_by(items, [&](const T& item) { return seen[owner_of(item)]++; });
}

}  // namespace stepdown
