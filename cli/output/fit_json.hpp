#pragma once

#include <span>

#include "core/fit/ledger.hpp"

namespace stepdown {

// Judges each pod by itself, and prints {"pods": [...]}.
void print_fits_as_json(std::span<const Pod* const> pods, Ledger& ledger);

}  // namespace stepdown
