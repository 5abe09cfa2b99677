#include "controller/providers/cloud/text.hpp"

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

}  // namespace stepdown
