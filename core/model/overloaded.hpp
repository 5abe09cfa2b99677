#pragma once

#include <utility>
#include <variant>

namespace stepdown {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

// std::visit with one lambda per alternative.
template <class Variant, class... Cases>
decltype(auto) match(Variant&& variant, Cases&&... cases) {
  return std::visit(Overloaded<std::decay_t<Cases>...>{std::forward<Cases>(cases)...}, std::forward<Variant>(variant));
}

}  // namespace stepdown
