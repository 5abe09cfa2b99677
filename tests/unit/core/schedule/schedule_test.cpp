#include "core/schedule/schedule.hpp"

#include "core/model/error.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

bool holds(std::string_view schedule, std::string_view time) {
  return Schedule::parse(schedule).contains(parse_time(time).value());
}

std::string refusal_of(std::string_view schedule) {
  try {
    return "accepted as " + Schedule::parse(schedule).str();
  } catch (const Error& error) {
    return error.what();
  }
}

// 5 January 2026 is a Monday.
TEST_CASE("a schedule includes its first minute and not its last") {
  CHECK_FALSE(holds("Mon-Fri 08:00-18:00", "2026-01-05T07:59:59Z"));
  CHECK(holds("Mon-Fri 08:00-18:00", "2026-01-05T08:00:00Z"));
  CHECK(holds("Mon-Fri 08:00-18:00", "2026-01-09T17:59:59Z"));
  CHECK_FALSE(holds("Mon-Fri 08:00-18:00", "2026-01-09T18:00:00Z"));
  CHECK_FALSE(holds("Mon-Fri 08:00-18:00", "2026-01-10T12:00:00Z"));
  CHECK(holds("Sat,Sun", "2026-01-11T23:59:59Z"));
  CHECK_FALSE(holds("Sat,Sun", "2026-01-12T00:00:00Z"));
  CHECK(Schedule{}.contains(Time{}));
}

TEST_CASE("hours that pass midnight belong to the day on which they begin") {
  CHECK(holds("Sun 22:00-06:00", "2026-01-04T23:00:00Z"));
  CHECK(holds("Sun 22:00-06:00", "2026-01-05T05:59:00Z"));
  CHECK_FALSE(holds("Sun 22:00-06:00", "2026-01-04T05:00:00Z"));
  CHECK_FALSE(holds("Sun 22:00-06:00", "2026-01-05T23:00:00Z"));
  CHECK_FALSE(holds("Sun 22:00-00:00", "2026-01-05T00:00:00Z"));
}

TEST_CASE("a schedule follows its zone's clocks, in summer too") {
  CHECK_FALSE(holds("08:00-18:00 Europe/Berlin", "2026-01-05T06:30:00Z"));
  CHECK(holds("08:00-18:00 Europe/Berlin", "2026-07-06T06:30:00Z"));
  CHECK(holds("Mon Pacific/Auckland", "2026-01-04T11:00:00Z"));
  CHECK_FALSE(holds("Mon America/Los_Angeles", "2026-01-05T07:59:00Z"));
  // On 25 October 2026 Berlin's clocks show 02:30 twice.
  CHECK(holds("02:00-03:00 Europe/Berlin", "2026-10-25T00:30:00Z"));
  CHECK(holds("02:00-03:00 Europe/Berlin", "2026-10-25T01:30:00Z"));
}

TEST_CASE("a schedule is read as people type it, and written in one way") {
  CHECK(Schedule::parse(" monday-FRI  8:00-18:30\tAsia/Kolkata ").str() == "Mon-Fri 08:00-18:30 Asia/Kolkata");
  CHECK(Schedule::parse("Fri-Mon, Wed").str() == "Mon,Wed,Fri-Sun 00:00-24:00 UTC");
  CHECK(Schedule::parse(Schedule{}.str()) == Schedule{});
}

TEST_CASE("a bad schedule is refused by the word that is wrong") {
  for (const std::string word : {"Mon-Fry", "Mo", "Mon-", "8-18", "08:00", "08:60-09:00", "08:00-24:01", "24:00-01:00",
                                 "08:00-08:00", "Europe/Berlim", "Europe", "/etc/localtime", "../zoneinfo/UTC"}) {
    CHECK_MESSAGE(refusal_of("Sat " + word).starts_with('"' + word + '"'), refusal_of("Sat " + word));
  }
  CHECK(refusal_of("08:00-12:00 13:00-18:00").starts_with("\"13:00-18:00\" is a second"));
  CHECK(refusal_of("Mon UTC Asia/Tokyo").starts_with("\"Asia/Tokyo\" is a second"));
  CHECK(refusal_of("").starts_with("expected days or hours"));
  CHECK(refusal_of("UTC").starts_with("expected days or hours"));
}

}  // namespace
}  // namespace stepdown
