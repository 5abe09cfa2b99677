#include "controller/providers/common/syntax.hpp"

#include <map>

#include <doctest/doctest.h>

#include "core/model/error.hpp"

namespace stepdown {

TEST_CASE("--nodes keeps the colons of a URL") {
  CHECK(parse_node_range("0:10:https://example.com/groups/ci") == NodeRange{0, 10, "https://example.com/groups/ci"});
}

TEST_CASE("a bad --nodes names itself and its fault") {
  for (const char* text : {"", "ci", "1:ci", "1:2:"}) {
    CHECK_THROWS_WITH_AS((void)parse_node_range(text), doctest::Contains("write MIN:MAX:NAME"), Error);
  }
  CHECK_THROWS_WITH((void)parse_node_range("3:2:ci"), "--nodes=3:2:ci: MAX is less than MIN");
  CHECK_THROWS_WITH((void)parse_node_range("-1:2:ci"), doctest::Contains("MIN is not a whole number"));
  CHECK_THROWS_WITH((void)parse_node_range("1:99999999999:ci"), doctest::Contains("MAX is not a whole number"));
}

TEST_CASE("lists allow the spaces and last comma that people type") {
  CHECK(parse_labels(" a=1, b = ,\n") == Labels{{"a", "1"}, {"b", ""}});
  CHECK(parse_taints("a=1:NoSchedule, b:NoExecute,") == std::vector<Taint>{{"a", "1"}, {"b", "", Effect::NoExecute}});
  CHECK_THROWS_WITH((void)parse_labels("a=1,b"), "\"b\" is not key=value");
}

TEST_CASE("a group's bad options are passed over") {
  std::map<std::string_view, std::string> stated{{"scaledownutilizationthreshold", "0.25"},
                                                 {"scaledowngpuutilizationthreshold", "nan"},
                                                 {"scaledownunneededtime", "90s"},
                                                 {"scaledownunreadytime", "-1m"},
                                                 {"ignoredaemonsetsutilization", "true"}};
  CHECK(parse_group_options([&](std::string_view option) { return stated[option]; }) ==
        GroupOptions{.utilization_threshold = 0.25, .unneeded_time = 90s, .ignore_daemonsets_utilization = true});
}

}  // namespace stepdown
