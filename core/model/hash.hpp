#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>
#include <variant>

#include <boost/pfr/core.hpp>

namespace stepdown {

// Hashes any of our values field by field, so that no type needs a hand-kept list of its fields.
// Slow to compile: include it from source files only.
struct Hash {
  template <class T>
  std::size_t operator()(const T& value) const {
    if constexpr (std::is_default_constructible_v<std::hash<T>>) {
      return std::hash<T>{}(value);
    } else if constexpr (std::ranges::range<T>) {
      std::size_t seed = 0;
      for (const auto& element : value) seed = mix(seed, (*this)(element));
      return seed;
    } else {
      std::size_t seed = 0;
      boost::pfr::for_each_field(value, [&](const auto& field) { seed = mix(seed, (*this)(field)); });
      return seed;
    }
  }
  template <class T>
  std::size_t operator()(const std::optional<T>& value) const {
    return value ? mix(1, (*this)(*value)) : 0;
  }
  template <class A, class B>
  std::size_t operator()(const std::pair<A, B>& pair) const {
    return mix((*this)(pair.first), (*this)(pair.second));
  }
  template <class... Ts>
  std::size_t operator()(const std::variant<Ts...>& variant) const {
    return mix(variant.index(), std::visit(*this, variant));
  }
  template <class Rep, class Period>
  std::size_t operator()(std::chrono::duration<Rep, Period> duration) const {
    return (*this)(duration.count());
  }

  static std::size_t mix(std::size_t seed, std::size_t hash) {
    seed = (seed + hash + 1) * 0x9e3779b97f4a7c15;
    return seed ^ (seed >> 29);
  }
};

}  // namespace stepdown
