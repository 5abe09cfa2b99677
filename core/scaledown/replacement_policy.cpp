#include "core/scaledown/replacement_policy.hpp"

#include <algorithm>
#include <charconv>

#include "core/model/error.hpp"

namespace stepdown {

ReplacementLimit ReplacementLimit::parse(std::string_view text) {
  ReplacementLimit limit{.amount = 0, .is_percentage = text.ends_with('%')};
  if (limit.is_percentage) text.remove_suffix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), limit.amount);
  if (error != std::errc{} || end != text.data() + text.size() || limit.amount < 1 ||
      (limit.is_percentage && limit.amount > 100)) {
    throw Error("expected a number of nodes from 1, or a percentage from 1% to 100%");
  }
  return limit;
}

std::string ReplacementLimit::str() const { return fmt::format("{}{}", amount, is_percentage ? "%" : ""); }

int ReplacementLimit::of(int nodes) const {
  // At least two, so that one long build does not hold up a small group.
  return is_percentage ? std::max(2, (nodes * amount + 99) / 100) : amount;
}

}  // namespace stepdown
