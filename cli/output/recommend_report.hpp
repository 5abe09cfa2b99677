#pragma once

// What `stepdown recommend` prints.

#include <span>

#include "cli/output/output.hpp"
#include "core/profiles/recommend.hpp"

namespace stepdown {

void print_recommendations(std::span<const Recommendation> jobs, Format format);
// `sized` is what backtest() made of the history.
void print_backtest(std::span<const PastBuild> history, std::span<const PastBuild> sized, Format format);

}  // namespace stepdown
