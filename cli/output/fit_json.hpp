#pragma once

#include <span>
#include <unordered_map>

#include <nlohmann/json_fwd.hpp>

#include "cli/output/run_text.hpp"
#include "core/fit/ledger.hpp"
#include "core/waiting/wait.hpp"

namespace stepdown {

using WaitSummaries = std::unordered_map<const Pod*, WaitSummary>;

// Judges each pod by itself, and prints {"pods": [...]}.
void print_fits_as_json(std::span<const Pod* const> pods, Ledger& ledger, const Anchors& anchors,
                        const WaitSummaries& waits);

[[nodiscard]] nlohmann::ordered_json work_json(const Pod& pod);

}  // namespace stepdown
