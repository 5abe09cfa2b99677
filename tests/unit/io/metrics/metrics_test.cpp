#include "io/metrics/metrics.hpp"

#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

bool has(const Metrics& metrics, std::string_view line) { return metrics.text().find(line) != std::string::npos; }

TEST_CASE("series are exposed with their labels escaped") {
  Metrics metrics;
  const Counters calls = metrics.counters("calls_total", "Calls.", {"who"});
  calls({"a\"\nb"}).add();
  calls({"a\"\nb"}).add(2);
  metrics.histograms("wait_seconds", "Waits.", {1, 2})({}).observe(1.5);
  metrics.before_scrape([age = metrics.gauges("age_seconds", "Age.")({})] { age.set(7); });
  CHECK(has(metrics, R"(calls_total{who="a\"\nb"} 3)"));
  CHECK(has(metrics, R"(wait_seconds_bucket{le="1"} 0)"));
  CHECK(has(metrics, R"(wait_seconds_bucket{le="2"} 1)"));
  CHECK(has(metrics, "age_seconds 7"));
}

TEST_CASE("a gauge set drops the series that it is no longer given") {
  Metrics metrics;
  const GaugeSet nodes = metrics.gauge_set("nodes", "Nodes.", {"group"});
  nodes({{{"ci"}, 3}, {{"web"}, 1}});
  nodes({{{"ci"}, 2}});
  CHECK(has(metrics, R"(nodes{group="ci"} 2)"));
  CHECK(!has(metrics, "web"));
}

TEST_CASE("a gauge set writes its series as the registry does") {
  const Metrics::Names labels{"node", "build"};
  const LabelValues values{"a\\b", "say \"no\"\n"};
  Metrics registered;
  registered.gauges("age", "Age.", labels)(values).set(1.5);
  Metrics replaced;
  replaced.gauge_set("age", "Age.", labels)({{values, 1.5}});
  CHECK(replaced.text() == registered.text());
}

}  // namespace
}  // namespace stepdown
