#include "cli/flags/headroom_flags.hpp"

#include "tests/unit/support/print.hpp"

namespace stepdown {

TEST_CASE("a headroom's fields may hold commas, spaces and equals signs") {
  const HeadroomRule rule = parse_headroom(
      "name=day; builds=4; cpu=500m; memory = 8Gi; nvidia.com/gpu=1; selector=pool=ci,zone in (a,b); group=spot;"
      "tolerate=ci, nvidia.com/gpu; schedule=Mon,Wed 08:00-18:00 Europe/Berlin;");
  CHECK(rule.builds == 4);
  CHECK(rule.size.cpu == Quantity::millis(500));
  CHECK(rule.size.memory == Quantity::parse("8Gi"));
  CHECK(rule.size.get("nvidia.com/gpu") == Quantity::units(1));
  CHECK(rule.selector.str() == "pool=ci,zone in (a,b)");
  CHECK(rule.tolerated == std::vector<Symbol>{"ci", "nvidia.com/gpu"});
  CHECK(rule.schedule.str() == "Mon,Wed 08:00-18:00 Europe/Berlin");
}

TEST_CASE("a headroom is for one build, unless it is a share") {
  CHECK(parse_headroom("cpu=2").builds == 1);
  CHECK(parse_headroom("cpu=2; percent=20").builds == 0);
}

TEST_CASE("a bad headroom is refused by its field") {
  for (const auto& each : {std::pair{"builds=4", "give the size of one build"},
                           {"cpu=2,memory=8Gi", "put a semicolon between fields"},
                           {"cpu=2; cpu=3", "cpu is given twice"},
                           {"cpu", "expected FIELD=VALUE"},
                           {"cpu=0", "cpu: \"0\" is not an amount above 0"},
                           {"memory=8GB", "memory: \"8GB\" is not an amount"},
                           {"memory=8", "write a unit"},
                           {"cpu=1; builds=5001", "builds is above 5000"},
                           {"cpu=1; shedule=Mon", "did you mean schedule?"},
                           {"cpu=1; tolerate=ci:NoSchedule", "is not a taint's key"}}) {
    CHECK_THROWS_WITH_AS((void)parse_headroom(each.first), doctest::Contains(each.second), Error);
  }
}

}  // namespace stepdown
