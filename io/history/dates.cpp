#include "io/history/dates.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "core/model/error.hpp"

namespace stepdown::history {
namespace {

using Day = std::optional<std::chrono::sys_days>;

struct WrittenDate {
  std::array<Day, 3> readings;  // as year-month-day, day-month-year and month-day-year
  bool shows_its_order = true;
  std::string clock;  // all that follows the day
};

// 0 if it is neither a number nor a month's name in English.
unsigned month_in(std::string text) {
  constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                     "may",       "june",     "july",     "august",
                                                     "september", "october",  "november", "december"};
  if (std::isdigit(text.front()) != 0) return static_cast<unsigned>(std::stoi(text));
  absl::AsciiStrToLower(&text);
  const auto* month = std::ranges::find_if(kMonths, [&](std::string_view name) { return name.starts_with(text); });
  return month == kMonths.end() ? 0 : static_cast<unsigned>(month - kMonths.begin()) + 1;
}

Day day_of(const std::string& year, const std::string& month, const std::string& day) {
  const bool numbers = std::isdigit(year.front()) != 0 && std::isdigit(day.front()) != 0;
  if (!numbers || year.size() % 2 != 0 || day.size() > 2) return std::nullopt;
  int full_year = std::stoi(year);
  if (year.size() == 2) full_year += full_year < 69 ? 2000 : 1900;  // as POSIX has it
  const std::chrono::year_month_day date{std::chrono::year{full_year}, std::chrono::month{month_in(month)},
                                         std::chrono::day{static_cast<unsigned>(std::stoi(day))}};
  return date.ok() ? Day{date} : std::nullopt;
}

std::optional<WrittenDate> split_date(std::string_view cell) {
  static const RE2 kInNumbers{R"((\d{1,4})([-/.])(\d\d?)[-/.](\d{1,4}))"};
  static const RE2 kWeekday{R"((?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)"};
  static const RE2 kYearLast{R"(^([A-Z][a-z]+ +\d+)( \d+:.*) (\d{4})$)"};  // as `date` prints it
  static const RE2 kWithName{R"(([[:alnum:]]{1,9})([-/., ])[, ]*([[:alnum:]]{1,9})[-/., ]+(\d{1,4}))"};
  if (cell.find_first_not_of("0123456789,") == std::string_view::npos) return std::nullopt;
  std::string text{cell};
  std::string first;
  char separator = 0;
  std::string second;
  std::string third;
  re2::StringPiece rest{text};
  if (RE2::Consume(&rest, kInNumbers, &first, &separator, &second, &third)) {
    WrittenDate date{.shows_its_order = first.size() == 4 || separator == '.', .clock = std::string{rest}};
    if (first.size() == 4 || separator != '.') date.readings[0] = day_of(first, second, third);
    date.readings[1] = day_of(third, second, first);
    if (separator != '.') date.readings[2] = day_of(third, first, second);
    return date;
  }
  if (std::ranges::none_of(text, [](unsigned char letter) { return std::isalpha(letter) != 0; })) return std::nullopt;
  RE2::Replace(&text, kWeekday, "");
  RE2::Replace(&text, kYearLast, R"(\1 \3\2)");
  rest = text;
  if (!RE2::Consume(&rest, kWithName, &first, &separator, &second, &third)) return std::nullopt;
  const bool month_first = std::isalpha(first.front()) != 0;
  if (month_first == (std::isalpha(second.front()) != 0)) return std::nullopt;
  const Day day = month_first         ? day_of(third, first, second)
                  : first.size() == 4 ? day_of(first, second, third)
                                      : day_of(third, second, first);
  return WrittenDate{.readings = {day}, .clock = std::string{rest}};
}

// From midnight in UTC.
Duration time_of_day(const std::string& text) {
  static const RE2 kClock{
      R"((?i)(?:(?:T|,? +(?:at +)?)(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)?[ \x{a0}\x{202f}]*(?:([ap])m)?)"
      R"( *(?:Z|UTC|GMT)?([+-]\d\d(?::?\d\d)?)?(?: UTC)?)?)"};
  std::string hours;
  std::string minutes;
  std::string seconds;
  std::string half;
  std::string zone;
  if (!RE2::FullMatch(text, kClock, &hours, &minutes, &seconds, &half, &zone)) {
    throw Error("expected a time such as 23:59:00 after the date, and any zone as +02:00");
  }
  if (hours.empty()) return {};
  int hour = std::stoi(hours);
  if (!half.empty() && hour <= 12) hour = hour % 12 + (std::tolower(half.front()) == 'p' ? 12 : 0);
  std::ranges::replace(seconds, ',', '.');
  const std::optional<Time> time = parse_time(
      fmt::format("1970-01-01T{}:{}{}{}", hour, minutes, seconds.empty() ? ":00" : seconds, zone.empty() ? "Z" : zone));
  if (!time) throw Error("there is no such time");
  return time->time_since_epoch();
}

}  // namespace

void Dates::survey(std::string_view cell) {
  if (cell.find_first_of("-/") > 2) return;
  const std::optional<WrittenDate> date = split_date(cell);
  if (!date || date->shows_its_order || date->readings == std::array<Day, 3>{}) return;
  for (std::size_t order = 0; order < possible_.size(); ++order) possible_[order] &= date->readings[order].has_value();
}

std::optional<Time> Dates::read(std::string_view cell) const {
  const std::optional<WrittenDate> date = split_date(cell);
  if (!date) return std::nullopt;
  if (date->readings == std::array<Day, 3>{}) throw Error("there is no such day");
  Day day;
  for (std::size_t order = 0; order < possible_.size(); ++order) {
    const Day& reading = date->readings[order];
    if (!reading || !(date->shows_its_order || possible_[order])) continue;
    if (day && day != reading) throw Error("day and month could be either way round; write dates as 2025-12-31");
    day = reading;
  }
  if (!day) throw Error("the column has dates in two orders; write dates as 2025-12-31");
  return *day + time_of_day(date->clock);
}

}  // namespace stepdown::history
