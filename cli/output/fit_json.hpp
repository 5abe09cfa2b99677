#pragma once

#include <span>

#include "cli/output/run_text.hpp"
#include "core/fit/ledger.hpp"

namespace stepdown {

// Judges each pod by itself, and prints {"pods": [...]}.
void print_fits_as_json(std::span<const Pod* const> pods, Ledger& ledger, const Anchors& anchors);

}  // namespace stepdown
