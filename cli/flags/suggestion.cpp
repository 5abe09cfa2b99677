#include "cli/flags/suggestion.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace stepdown {
namespace {

constexpr std::size_t kMaxTypos = 2;
// A shorter word is within two typos of too many others.
constexpr std::size_t kMinTypedLength = 4;

// Levenshtein's.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0];
    ++row[0];
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)});
      diagonal = std::exchange(row[i], best);
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view typed, std::span<const std::string> known) {
  const std::string_view bare = typed.substr(std::min(typed.find_first_not_of('-'), typed.size()));
  if (bare.size() < kMinTypedLength) return "";
  // A word that only lacks its start or its end counts as the furthest match that is still offered.
  const auto distance = [&](const std::string& word) {
    return std::min(edit_distance(typed, word), word.find(bare) != std::string::npos ? kMaxTypos : kMaxTypos + 1);
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  return nearest != known.end() && distance(*nearest) <= kMaxTypos ? fmt::format("; did you mean {}?", *nearest) : "";
}

}  // namespace stepdown
