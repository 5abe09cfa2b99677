#include "core/model/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/compile.h>

namespace stepdown {
namespace {

constexpr std::array<std::string_view, 10> kDecimalSuffixes{"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
constexpr std::array<std::string_view, 7> kBinarySuffixes{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};

// What a suffix multiplies by, to give billionths.
struct Scale {
  std::int64_t tens = 9;
  std::ptrdiff_t kibis = 0;
};

std::optional<Scale> parse_suffix(std::string_view suffix) {
  if (const auto* found = std::ranges::find(kDecimalSuffixes, suffix); found != kDecimalSuffixes.end()) {
    return Scale{.tens = 3 * (found - kDecimalSuffixes.begin())};
  }
  if (const auto* found = std::ranges::find(kBinarySuffixes, suffix); found != kBinarySuffixes.end()) {
    return Scale{.kibis = found - kBinarySuffixes.begin()};
  }
  if (!suffix.starts_with('e') && !suffix.starts_with('E')) return std::nullopt;
  suffix.remove_prefix(1);
  if (suffix.starts_with('+') && !suffix.starts_with("+-")) suffix.remove_prefix(1);
  std::int32_t exponent = 0;
  const auto [end, error] = std::from_chars(suffix.begin(), suffix.end(), exponent);
  if (error != std::errc{} || end != suffix.end()) return std::nullopt;
  return Scale{.tens = 9 + std::int64_t{exponent}};
}

// Long multiplication, so that a fraction of any length stays exact.
void multiply_by_1024(std::string& digits) {
  int carry = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * 1024;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(carry));
}

// digits × 10^tens, rounded up and capped.
Int128 evaluate(std::string_view digits, std::int64_t tens, Int128 cap) {
  const auto whole =
      static_cast<std::size_t>(std::clamp<std::int64_t>(std::ssize(digits) + tens, 0, std::ssize(digits)));
  Int128 value = 0;
  for (const char digit : digits.substr(0, whole)) value = std::min(cap, value * 10 + (digit - '0'));
  for (; tens > 0 && value != 0 && value < cap; --tens) value *= 10;
  if (digits.find_first_not_of('0', whole) != std::string_view::npos) ++value;
  return std::min(cap, value);
}

std::int64_t divide_away_from_zero(Int128 value, Int128 divisor) {
  const Int128 quotient = (value < 0 ? value - divisor + 1 : value + divisor - 1) / divisor;
  return static_cast<std::int64_t>(std::clamp<Int128>(quotient, -INT64_MAX, INT64_MAX));
}

template <int kBase, std::size_t N>
std::string with_largest_suffix(Int128 value, const std::array<std::string_view, N>& suffixes) {
  std::size_t suffix = 0;
  for (; value % kBase == 0 && suffix + 1 < N; ++suffix) value /= kBase;
  return fmt::format(FMT_COMPILE("{}{}"), value, suffixes[suffix]);
}

}  // namespace

std::optional<Quantity> Quantity::parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  auto scale = parse_suffix(text.substr(number.size()));

  std::string digits{number};
  if (const auto point = digits.find('.'); scale && point != std::string::npos) {
    digits.erase(point, 1);
    scale->tens -= static_cast<std::int64_t>(digits.size() - point);
  }
  if (!scale || digits.empty() || digits.find('.') != std::string::npos) return std::nullopt;

  const bool is_exact = scale->tens >= 0;
  for (auto i = scale->kibis; i > 0 && !is_exact; --i) multiply_by_1024(digits);
  Int128 magnitude = evaluate(digits, scale->tens, kLargest);
  for (auto i = scale->kibis; i > 0 && is_exact; --i) magnitude = std::min(magnitude * 1024, kLargest);
  return Quantity{negative ? -magnitude : magnitude};
}

std::int64_t Quantity::to_units() const { return divide_away_from_zero(nanos_, kUnit); }

std::int64_t Quantity::to_millis() const { return divide_away_from_zero(nanos_, kMilli); }

std::string Quantity::decimal() const { return is_zero() ? "0" : with_largest_suffix<1000>(nanos_, kDecimalSuffixes); }

std::string Quantity::binary() const {
  if (is_zero() || nanos_ % (1024 * kUnit) != 0) return decimal();
  return with_largest_suffix<1024>(nanos_ / kUnit, kBinarySuffixes);
}

Quantity operator*(Quantity quantity, std::int64_t factor) {
  Int128 product = 0;
  if (__builtin_mul_overflow(quantity.nanos_, Int128{factor}, &product)) {
    product = (quantity.nanos_ < 0) == (factor < 0) ? Quantity::kLargest : -Quantity::kLargest;
  }
  return Quantity{std::clamp(product, -Quantity::kLargest, Quantity::kLargest)};
}

double ratio(Quantity part, Quantity whole) {
  return whole > Quantity{} ? static_cast<double>(part.to_nanos()) / static_cast<double>(whole.to_nanos()) : 0;
}

}  // namespace stepdown
