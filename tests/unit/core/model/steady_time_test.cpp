#include "core/model/steady_time.hpp"

#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

TEST_CASE("steady time ignores a step of the wall clock, and then closes the gap slowly") {
  for (const Duration step : {Duration{1h}, Duration{-1h}}) {
    SteadyTime time;
    CHECK(time.read(5s, kNow) == kNow);
    CHECK(time.read(5s, kNow + step) == kNow);
    CHECK(std::chrono::abs(time.read(5s + 10min, kNow + 10min + step) - (kNow + 10min)) == 12s);
    CHECK(time.read(5s + 50h, kNow + 50h + step) == kNow + 50h + step);
  }
}

TEST_CASE("steady time never runs backward") {
  SteadyTime time;
  Time last = time.read(0ms, kNow);
  for (Duration elapsed = 1ms; elapsed < 1s; ++elapsed) {
    const Time next = time.read(elapsed, kNow - 1h);
    REQUIRE(next >= last);
    last = next;
  }
}

}  // namespace
}  // namespace stepdown
