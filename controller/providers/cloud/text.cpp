#include "controller/providers/cloud/text.hpp"

#include <algorithm>
#include <cctype>

#include "controller/providers/common/syntax.hpp"

namespace stepdown {

std::vector<Pair> split_pairs(std::string_view text, char separator) {
  std::vector<Pair> pairs;
  for (const std::string_view piece : split(text, separator)) {
    const std::size_t equals = piece.find('=');
    pairs.emplace_back(piece.substr(0, equals), equals == std::string_view::npos ? "" : piece.substr(equals + 1));
  }
  return pairs;
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

}  // namespace stepdown
