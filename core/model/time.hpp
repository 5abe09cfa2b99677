#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stepdown {

// Milliseconds hold every year that RFC 3339 can write; nanoseconds would overflow on Go's zero time.
using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

using namespace std::chrono_literals;

// Go's syntax: "333ms", "1.5h", "1h30m", "0".
[[nodiscard]] std::optional<Duration> parse_duration(std::string_view text);
// Exact, and read back by parse_duration: "1h30m".
[[nodiscard]] std::string format_duration(Duration duration);
// For people: the two largest units, as "3d4h" or "12m5s".
[[nodiscard]] std::string format_age(Duration age);

// RFC 3339.
[[nodiscard]] std::optional<Time> parse_time(std::string_view text);
[[nodiscard]] std::string format_time(Time time);

[[nodiscard]] inline std::int64_t unix_seconds(Time time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}
[[nodiscard]] inline double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
[[nodiscard]] inline double to_hours(Duration duration) { return to_seconds(duration) / 3600; }

}  // namespace stepdown
