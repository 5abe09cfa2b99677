#pragma once

// doctest, with our values printed readably when a check fails.

#include <ostream>

#include <doctest/doctest.h>

#include "core/model/quantity.hpp"
#include "core/model/symbol.hpp"

namespace stepdown {

inline std::ostream& operator<<(std::ostream& out, Quantity quantity) { return out << quantity.binary(); }
inline std::ostream& operator<<(std::ostream& out, const Symbol& symbol) { return out << symbol.str(); }

inline Quantity operator""_q(const char* text, std::size_t size) { return Quantity::parse({text, size}).value(); }

}  // namespace stepdown
