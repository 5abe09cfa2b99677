#include "controller/reporting/node_time.hpp"

#include "core/scaleup/price.hpp"

namespace stepdown {

NodeTimeMetrics::NodeTimeMetrics(Metrics& metrics, std::optional<PriceTable> prices)
    : prices_(std::move(prices)),
      seconds_(metrics.counters("stepdown_node_seconds_total", "The time for which nodes have existed.", {"group"})),
      cost_(metrics.counters("stepdown_node_cost_total", "What that time costs by --price-table.", {"group"})) {}

void NodeTimeMetrics::planned(const Plan& plan) {
  const double seconds = to_seconds(plan.time - counted_to_.value_or(plan.time));
  counted_to_ = plan.time;
  struct Rate {
    double nodes = 0;
    double hourly_price = 0;
  };
  std::map<Symbol, Rate> rates;
  for (const GroupState& group : plan.cluster.groups) rates[group.id()] = {};
  for (const NodeVerdict& judged : plan.nodes) {
    Rate& rate = rates[judged.group];
    ++rate.nodes;
    if (prices_) rate.hourly_price += node_price(judged.group, *judged.node, *prices_);
  }
  for (const auto& [group, rate] : rates) {
    seconds_({group.str()}).add(rate.nodes * seconds);
    if (prices_) cost_({group.str()}).add(rate.hourly_price * seconds / 3600);
  }
}

}  // namespace stepdown
