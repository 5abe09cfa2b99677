#include "core/model/time.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <utility>

#include <fmt/format.h>

namespace stepdown {
namespace {

struct Unit {
  std::string_view name;
  double milliseconds;
};
constexpr std::array<Unit, 8> kGoUnits{
    {{"ns", 1e-6}, {"us", 1e-3}, {"µs", 1e-3}, {"μs", 1e-3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 3.6e6}}};
constexpr double kMaxGoDuration = 9'223'372'036'854;  // 2^63 nanoseconds
constexpr std::string_view kNumber = "0123456789.";

std::string_view take(std::string_view& text, std::size_t count) {
  const std::string_view front = text.substr(0, count);
  text.remove_prefix(front.size());
  return front;
}

std::optional<double> to_number(std::string_view digits) {
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  return error == std::errc{} && end == digits.end() ? std::optional{value} : std::nullopt;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text == "0") return Duration::zero();
  double total = 0;
  do {
    const auto count = to_number(take(text, text.find_first_not_of(kNumber)));
    const auto* unit = std::ranges::find(kGoUnits, take(text, text.find_first_of(kNumber)), &Unit::name);
    if (!count || unit == kGoUnits.end()) return std::nullopt;
    total += *count * unit->milliseconds;
  } while (!text.empty());
  if (total > kMaxGoDuration) return std::nullopt;
  return Duration{std::llround(negative ? -total : total)};
}

std::string format_duration(Duration duration) {
  if (duration == 0s) return "0s";
  std::string text = duration < 0s ? "-" : "";
  duration = std::chrono::abs(duration);
  for (const auto& [unit, name] : {std::pair<Duration, const char*>{1h, "h"}, {1min, "m"}, {1s, "s"}, {1ms, "ms"}}) {
    if (duration >= unit) text += fmt::format("{}{}", duration / unit, name);
    duration %= unit;
  }
  return text;
}

std::string format_age(Duration age) {
  using std::chrono::floor;
  if (age >= 48h) return fmt::format("{}d{}h", age / 24h, age % 24h / 1h);
  if (age >= 1h) return format_duration(floor<std::chrono::minutes>(age));
  return format_duration(floor<std::chrono::seconds>(std::max(age, 0ms)));
}

std::optional<Time> parse_time(std::string_view text) {
  std::string terminated{text};
  if (text.find(' ') == 10) terminated[10] = 'T';  // RFC 3339 allows a space, and YAML libraries write one
  std::tm fields{};
  const char* rest = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
  if (rest == nullptr) return std::nullopt;
  std::string_view tail = rest;
  const auto fraction = tail.starts_with('.') ? to_number(take(tail, tail.find_first_not_of(kNumber))) : 0.0;
  rest = strptime(tail.data(), "%z", &fields);
  if (!fraction || rest == nullptr || *rest != '\0') return std::nullopt;
  const std::chrono::seconds offset{fields.tm_gmtoff};
  return Time{std::chrono::seconds{timegm(&fields)} - offset + Duration{std::llround(*fraction * 1000)}};
}

std::string format_time(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date{day};
  const std::chrono::hh_mm_ss clock{time - day};
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count());
}

}  // namespace stepdown
