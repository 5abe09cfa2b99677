#pragma once

#include <array>
#include <cstddef>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/model/symbol.hpp"

namespace stepdown {

// Stands for a symbol for as long as something else holds it. As a key it costs no reference count and no look at the
// text. It differs from run to run, so never iterate over a table of them.
using Identity = const void*;

[[nodiscard]] inline Identity identity(const Symbol& symbol) { return symbol.address(); }

template <class Value>
using ByIdentity = boost::unordered_flat_map<Identity, Value>;

// An array's own == calls memcmp, which takes longer than the rest of a look-up.
struct SameElements {
  template <class T, std::size_t kCount>
  bool operator()(const std::array<T, kCount>& a, const std::array<T, kCount>& b) const {
    bool same = true;
    for (std::size_t at = 0; at < kCount; ++at) same = same && a[at] == b[at];
    return same;
  }
};

// The table mixes the result, so this need not.
struct IdentitiesHash {
  template <std::size_t kCount>
  std::size_t operator()(const std::array<Identity, kCount>& identities) const {
    std::size_t hash = 0;
    for (const Identity each : identities) hash = hash * 0x9e3779b1 + std::hash<Identity>{}(each);
    return hash;
  }
};

template <std::size_t kCount, class Value>
using ByIdentities = boost::unordered_flat_map<std::array<Identity, kCount>, Value, IdentitiesHash, SameElements>;

// Null if absent.
template <class Map, class Key>
[[nodiscard]] auto* find_in(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found != map.end() ? &found->second : nullptr;
}

}  // namespace stepdown
