#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace stepdown {

// A stable sort that works out each key once, where std::ranges would at every comparison.
template <class T, class Key>
void sort_by(std::vector<T>& items, const Key& key_of) {
  std::vector<std::pair<decltype(key_of(items.front())), std::size_t>> keys;
  keys.reserve(items.size());
  for (const T& item : items) keys.emplace_back(key_of(item), keys.size());
  std::sort(keys.begin(), keys.end());
  const std::vector<T> unsorted = items;
  for (std::size_t at = 0; at < keys.size(); ++at) items[at] = unsorted[keys[at].second];
}

}  // namespace stepdown
