#include "io/codec/group_ranking.hpp"

#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

using doctest::Contains;

TEST_CASE("priorities are unanchored patterns, by level") {
  const GroupPriorities priorities = parse_group_priorities("10:\n  - .*\n50:\n  - spot\n  - ^gpu$\n");
  REQUIRE(priorities.size() == 3);
  CHECK(priorities[1].priority == 50);
  CHECK(priorities[1].matches("ci-spot-a"));
  CHECK_FALSE(priorities[2].matches("gpu-a"));
}

TEST_CASE("a fault in the priorities is named") {
  CHECK_THROWS_WITH((void)parse_group_priorities("high: [a]"), Contains("\"high\" is not a whole number"));
  CHECK_THROWS_WITH((void)parse_group_priorities("10: ['*spot']"), Contains("priority 10: "));
  CHECK_THROWS_WITH((void)parse_group_priorities("10: spot"), Contains("10"));
  CHECK_THROWS_WITH((void)parse_group_priorities(""), Contains("expected a list of patterns"));
}

TEST_CASE("a price table reads alike as YAML, as JSON, and as saved on Windows") {
  for (const char* text : {"cpu: 0.03\nmemory: 4e-3\ngpu: 1\ngroups: {spot: 0.1}",
                           R"({"cpu": 0.03, "memory": 0.004, "gpu": 1, "groups": {"spot": "0.1"}})",
                           "\xEF\xBB\xBF"
                           "cpu: .03\r\nmemory: 0.004\r\ngpu: 1\r\ngroups:\r\n  spot: 0.1\r\n"}) {
    const PriceTable table = parse_price_table(text);
    CHECK(table.core == 0.03);
    CHECK(table.gibibyte == 0.004);
    CHECK(table.gpu == 1);
    CHECK(table.groups.at("spot") == 0.1);
  }
}

TEST_CASE("a fault in a price table is named") {
  CHECK_THROWS_WITH((void)parse_price_table("cpu: $3"), "cpu: expected a price such as 0.033, not \"$3\"");
  CHECK_THROWS_WITH((void)parse_price_table("groups: {a: -1}"), Contains("a: expected a price"));
  CHECK_THROWS_WITH((void)parse_price_table("cpus: 1"), Contains("unknown key \"cpus\""));
  CHECK_THROWS_WITH((void)parse_price_table("cpu: 1"), "cpu and memory each need a price above 0");
}

}  // namespace
}  // namespace stepdown
