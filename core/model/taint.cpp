#include "core/model/taint.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/model/error.hpp"

namespace stepdown {
namespace {

constexpr std::array<std::string_view, 3> kEffects{"NoSchedule", "PreferNoSchedule", "NoExecute"};

// Kubernetes takes only the canonical form: no plus sign and no leading zeros.
std::optional<std::int64_t> taint_integer(const Symbol& value) {
  const std::string& text = value.str();
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::to_string(number) == text ? std::optional{number} : std::nullopt;
}

}  // namespace

std::optional<Effect> parse_effect(std::string_view name) {
  const auto* found = std::ranges::find(kEffects, name);
  if (found == kEffects.end()) return std::nullopt;
  return static_cast<Effect>(found - kEffects.begin());
}

std::string_view name_of(Effect effect) { return kEffects.at(static_cast<std::size_t>(effect)); }

Taint Taint::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const std::size_t key_end = std::min(text.find('='), colon);
  const auto effect = parse_effect(text.substr(colon + 1));
  if (colon == std::string_view::npos || key_end == 0 || !effect) {
    throw Error("\"{}\" is not a taint: write key=value:EFFECT, with one of {}", text, fmt::join(kEffects, ", "));
  }
  return {text.substr(0, key_end), key_end == colon ? "" : text.substr(key_end + 1, colon - key_end - 1), *effect};
}

std::string Taint::str() const {
  return fmt::format("{}{}{}:{}", key, value.empty() ? "" : "=", value, name_of(effect));
}

bool Toleration::tolerates(const Taint& taint) const {
  if ((!key.empty() && key != taint.key) || (effect && *effect != taint.effect)) return false;
  if (!value) return true;
  if (comparison == Comparison::Equal) return *value == taint.value;
  const auto ours = taint_integer(*value);
  const auto theirs = taint_integer(taint.value);
  return ours && theirs && (comparison == Comparison::Less ? *theirs < *ours : *theirs > *ours);
}

}  // namespace stepdown
