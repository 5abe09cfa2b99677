#include "io/metrics/metrics.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <numeric>

#include <fmt/format.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/summary.h>
#include <prometheus/text_serializer.h>

namespace stepdown {
namespace {

void expect_value_for_each(const Metrics::Names& names, const LabelValues& values) {
  if (names.size() != values.size()) throw std::logic_error{"a metric needs one value for each of its labels"};
}

prometheus::Labels zip(const Metrics::Names& names, const LabelValues& values) {
  expect_value_for_each(names, values);
  prometheus::Labels labels;
  for (std::size_t i = 0; i < names.size(); ++i) labels[names[i]] = values[i];
  return labels;
}

void append_escaped(std::string& text, std::string_view label_value) {
  for (const char letter : label_value) {
    if (letter == '\\' || letter == '"' || letter == '\n') text += '\\';
    text += letter == '\n' ? 'n' : letter;
  }
}

// A family whose series are replaced all at once, and may be one for each node. The library's registry searches a whole
// family for each series that it removes, and its serializer puts every value through a stream.
struct SeriesSet {
  std::string name;
  std::string help;
  std::string_view type;
  Metrics::Names labels;
  GaugeValues series;

  void append_to(std::string& text) const {
    if (series.empty()) return;
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
    std::vector<std::size_t> order(labels.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t at) { return labels[at]; });
    for (const auto& [values, value] : series) {
      text += name;
      for (const std::size_t at : order) {
        text.append(at == order.front() ? "{" : ",").append(labels[at]).append("=\"");
        append_escaped(text, values[at]);
        text += at == order.back() ? "\"}" : "\"";
      }
      text.append(" ").append(fmt::to_string(value)).append("\n");
    }
  }
};

}  // namespace

void Counter::add(double amount) const { series->Increment(amount); }

void Gauge::set(double value) const { series->Set(value); }

void Histogram::observe(double value) const { series->Observe(value); }

void Summary::observe(double value) const { series->Observe(value); }

struct Metrics::State {
  prometheus::Registry registry;
  std::deque<SeriesSet> sets;
  std::mutex replacing;
  std::vector<std::function<void()>> updates;

  GaugeSet add_set(SeriesSet empty) {
    const std::scoped_lock adding{replacing};
    return [this, &set = sets.emplace_back(std::move(empty))](GaugeValues all) {
      for (const auto& [values, value] : all) expect_value_for_each(set.labels, values);
      const std::scoped_lock lock{replacing};
      set.series.swap(all);
    };
  }
};

Metrics::Metrics() : state_(std::make_unique<State>()) {}
Metrics::~Metrics() = default;

Counters Metrics::counters(const std::string& name, const std::string& help, Names labels) {
  auto& family = prometheus::BuildCounter().Name(name).Help(help).Register(state_->registry);
  return [&family, labels](const LabelValues& values) { return Counter{&family.Add(zip(labels, values))}; };
}

Gauges Metrics::gauges(const std::string& name, const std::string& help, Names labels) {
  auto& family = prometheus::BuildGauge().Name(name).Help(help).Register(state_->registry);
  return [&family, labels](const LabelValues& values) { return Gauge{&family.Add(zip(labels, values))}; };
}

GaugeSet Metrics::gauge_set(const std::string& name, const std::string& help, Names labels) {
  return state_->add_set({name, help, "gauge", std::move(labels)});
}

GaugeSet Metrics::counter_set(const std::string& name, const std::string& help, Names labels) {
  return state_->add_set({name, help, "counter", std::move(labels)});
}

Histograms Metrics::histograms(const std::string& name, const std::string& help, std::vector<double> buckets,
                               Names labels) {
  auto& family = prometheus::BuildHistogram().Name(name).Help(help).Register(state_->registry);
  return [&family, buckets, labels](const LabelValues& values) {
    return Histogram{&family.Add(zip(labels, values), buckets)};
  };
}

Summaries Metrics::summaries(const std::string& name, const std::string& help, Names labels) {
  auto& family = prometheus::BuildSummary().Name(name).Help(help).Register(state_->registry);
  return [&family, labels](const LabelValues& values) {
    const prometheus::Summary::Quantiles quantiles{{0.5, 0.05}, {0.9, 0.01}, {0.99, 0.001}};
    return Summary{&family.Add(zip(labels, values), quantiles, std::chrono::hours{1})};
  };
}

void Metrics::before_scrape(std::function<void()> update) { state_->updates.push_back(std::move(update)); }

std::string Metrics::text() const {
  for (const auto& update : state_->updates) update();
  std::string text = prometheus::TextSerializer{}.Serialize(state_->registry.Collect());
  const std::scoped_lock lock{state_->replacing};
  for (const SeriesSet& set : state_->sets) set.append_to(text);
  return text;
}

}  // namespace stepdown
