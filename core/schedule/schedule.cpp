#include "core/schedule/schedule.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/strings/match.h>

#include "core/model/error.hpp"

namespace stepdown {
namespace {

using std::chrono::minutes;

constexpr std::array<std::string_view, 7> kDayNames{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                    "Friday", "Saturday", "Sunday"};

// "Mon", "mon" and "Monday" are day 0.
std::optional<std::size_t> day_named(std::string_view word) {
  for (std::size_t day = 0; day < kDayNames.size(); ++day) {
    if (word.size() >= 3 && absl::StartsWithIgnoreCase(std::string{kDayNames[day]}, std::string{word})) return day;
  }
  return std::nullopt;
}

// What comes before the separator, and what comes after it if it is there.
std::pair<std::string_view, std::optional<std::string_view>> cut(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, std::nullopt};
  return {text.substr(0, at), text.substr(at + 1)};
}

// "Mon" or "Fri-Mon".
std::bitset<7> parse_days(std::string_view word) {
  const auto [from, to] = cut(word, '-');
  const auto first = day_named(from);
  const auto last = day_named(to.value_or(from));
  if (!first || !last) throw Error("\"{}\" is not a day or a range of days, such as Mon-Fri", word);
  std::bitset<7> days;
  for (std::size_t day = *first; day != *last; day = (day + 1) % 7) days.set(day);
  return days.set(*last);
}

// "8:30", up to "24:00".
std::optional<minutes> parse_time_of_day(std::string_view text) {
  const auto number = [](std::string_view digits) {
    std::uint8_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    return error == std::errc{} && end == digits.end() ? std::optional{value} : std::nullopt;
  };
  const auto [hour_text, minute_text] = cut(text, ':');
  if (!minute_text || minute_text->size() != 2) return std::nullopt;
  const auto hour = number(hour_text);
  const auto minute = number(*minute_text);
  if (!hour || !minute || *minute >= 60) return std::nullopt;
  const minutes time{*hour * 60 + *minute};
  return time <= 24h ? std::optional{time} : std::nullopt;
}

std::pair<minutes, minutes> parse_hours(std::string_view word) {
  const auto [from, to] = cut(word, '-');
  const auto start = parse_time_of_day(from);
  const auto end = parse_time_of_day(to.value_or(""));
  if (!start || !end || *start == 24h) throw Error("\"{}\" is not a range of hours, such as 08:00-18:00", word);
  if (*start == *end) throw Error("\"{}\" ends when it begins; leave the hours out for the whole day", word);
  return {*start, *end};
}

}  // namespace

Schedule Schedule::parse(std::string_view text) {
  std::string spaced{text};
  std::ranges::replace(spaced, ',', ' ');
  std::istringstream words{spaced};

  Schedule schedule;
  std::bitset<7> days;
  bool has_hours = false;
  bool has_zone = false;
  for (std::string word; words >> word;) {
    if (std::isdigit(static_cast<unsigned char>(word.front())) != 0) {
      if (has_hours) throw Error("\"{}\" is a second range of hours, and a schedule has one", word);
      std::tie(schedule.start_, schedule.end_) = parse_hours(word);
      has_hours = true;
    } else if (day_named(cut(word, '-').first)) {
      days |= parse_days(word);
    } else if (const auto zone = TimeZone::named(word)) {
      if (has_zone) throw Error("\"{}\" is a second time zone, and a schedule has one", word);
      schedule.zone_ = *zone;
      has_zone = true;
    } else {
      throw Error("\"{}\" is neither a day, such as Mon, nor a time zone, such as Europe/Berlin", word);
    }
  }
  if (days.none() && !has_hours) throw Error("expected days or hours, such as \"Mon-Fri 08:00-18:00 Europe/Berlin\"");
  if (days.any()) schedule.days_ = days;
  return schedule;
}

bool Schedule::contains(Time time) const {
  const auto local = zone_.local(time);
  const auto today = std::chrono::floor<std::chrono::days>(local);
  const Duration of_day = local - today;
  const auto begins_on = [this](std::chrono::local_days day) {
    return days_.test(std::chrono::weekday{day}.iso_encoding() - 1);
  };
  if (start_ < end_) return begins_on(today) && start_ <= of_day && of_day < end_;
  return (begins_on(today) && start_ <= of_day) || (begins_on(today - std::chrono::days{1}) && of_day < end_);
}

std::string Schedule::str() const {
  std::vector<std::string> ranges;
  for (std::size_t day = 0; day < days_.size(); ++day) {
    if (!days_.test(day)) continue;
    const std::string_view name = kDayNames[day].substr(0, 3);
    if (day > 0 && days_.test(day - 1)) {
      ranges.back() = fmt::format("{:.3}-{}", ranges.back(), name);
    } else {
      ranges.emplace_back(name);
    }
  }
  const auto clock = [](minutes time) { return fmt::format("{:02}:{:02}", time / 1h, time.count() % 60); };
  return fmt::format("{} {}-{} {}", fmt::join(ranges, ","), clock(start_), clock(end_), zone_.name());
}

}  // namespace stepdown
