#pragma once

// prometheus-cpp behind small handles, which any thread may use for as long as their Metrics lives.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <boost/container/flat_map.hpp>

namespace prometheus {
class Counter;
class Gauge;
class Histogram;
class Summary;
}  // namespace prometheus

namespace stepdown {

struct Counter {
  prometheus::Counter* series;
  void add(double amount = 1) const;
};

struct Gauge {
  prometheus::Gauge* series;
  void set(double value) const;
};

struct Histogram {
  prometheus::Histogram* series;
  void observe(double value) const;
};

struct Summary {
  prometheus::Summary* series;
  void observe(double value) const;
};

// In the order of the family's label names.
using LabelValues = std::vector<std::string>;

// family({"a", "b"}) finds a series, or starts it at zero; family({}) if there are no labels. Hot paths keep it.
using Counters = std::function<Counter(const LabelValues&)>;
using Gauges = std::function<Gauge(const LabelValues&)>;
using Histograms = std::function<Histogram(const LabelValues&)>;
using Summaries = std::function<Summary(const LabelValues&)>;
// Gauges whose series come and go: a call replaces them all, and no scrape sees it half done.
// Adding a series moves the others, so keep no reference to a value.
using GaugeValues = boost::container::flat_map<LabelValues, double>;
using GaugeSet = std::function<void(GaugeValues)>;

class Metrics {
 public:
  using Names = std::vector<std::string>;

  Metrics();
  ~Metrics();

  [[nodiscard]] Counters counters(const std::string& name, const std::string& help, Names labels = {});
  [[nodiscard]] Gauges gauges(const std::string& name, const std::string& help, Names labels = {});
  [[nodiscard]] GaugeSet gauge_set(const std::string& name, const std::string& help, Names labels);
  // Counters whose series come and go. The caller keeps the totals.
  [[nodiscard]] GaugeSet counter_set(const std::string& name, const std::string& help, Names labels);
  [[nodiscard]] Histograms histograms(const std::string& name, const std::string& help, std::vector<double> buckets,
                                      Names labels = {});

  // The median and the 90th and 99th percentiles of the last hour.
  [[nodiscard]] Summaries summaries(const std::string& name, const std::string& help, Names labels = {});

  // Runs on the scraping thread before each scrape, for values such as ages. Add them before serving starts.
  void before_scrape(std::function<void()> update);

  // Prometheus' text format.
  [[nodiscard]] std::string text() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stepdown
