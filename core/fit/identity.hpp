#pragma once

#include <array>
#include <cstddef>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/model/symbol.hpp"

namespace stepdown {

// Stands for a symbol for as long as something else holds it. As a key it costs no reference count and no look at the
// text. It differs from run to run, so never iterate over a table of them.
using Identity = const void*;

[[nodiscard]] inline Identity identity(const Symbol& symbol) { return &symbol.str(); }

template <class Value>
using ByIdentity = boost::unordered_flat_map<Identity, Value>;

template <std::size_t kCount, class Value>
using ByIdentities = boost::unordered_flat_map<std::array<Identity, kCount>, Value>;

// Null if absent.
template <class Map, class Key>
[[nodiscard]] auto* find_in(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found != map.end() ? &found->second : nullptr;
}

}  // namespace stepdown
