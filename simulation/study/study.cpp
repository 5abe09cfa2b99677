#include "simulation/study/study.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <numeric>
#include <thread>

#include "core/model/error.hpp"
#include "core/profiles/recommend.hpp"
#include "core/scaleup/price.hpp"
#include "simulation/study/paid_bill.hpp"

namespace stepdown::simulation {
namespace {

Bill bill_of(double node_hours, const std::map<Symbol, double>& group_hours, std::vector<double> mean_nodes,
             const Study& study) {
  Bill bill{.node_hours = node_hours, .mean_nodes = std::move(mean_nodes)};
  const std::optional<PriceTable>& prices = study.policy.up.prices;
  double cost = 0;
  for (const auto& [id, hours] : group_hours) {
    const Node& node = std::ranges::find(study.groups, id, &GroupSpec::id)->node;
    bill.core_hours += hours * node.capacity.cpu.to_double();
    if (prices) cost += hours * node_price(id, node, *prices);
  }
  if (prices) bill.cost = cost;
  return bill;
}

double hours_under(std::span<const double> means, Duration length) {
  return std::reduce(means.begin(), means.end()) / kPeriods * to_hours(length);
}

Prediction play(const Study& study) {
  Scenario scenario{.length = study.load.length,
                    .groups = study.groups,
                    .arrivals = arrivals_of(study.load.builds, study.pin_runs),
                    .tenants = study.load.tenants,
                    .scheduler_packs = study.scheduler_packs,
                    .has_webhook = study.has_webhook,
                    .trims_requests = study.trims_requests,
                    .skips_idle_time = true,
                    .policy = study.policy};
  if (study.load.dated()) scenario.start = Time{study.load.origin};
  const RunResult result = run(scenario);
  const std::size_t builds = study.load.builds.size();
  double requested = 0;
  for (const PastBuild& build : study.load.builds) requested += build.cpu.to_double() * study.load.hours_of(build);
  return {.bill = bill_of(result.node_hours(), result.group_hours, result.mean_nodes, study),
          .builds = builds,
          .builds_lost = result.builds_lost,
          .mean_wait = result.mean_wait(),
          .p95_wait = result.p95_wait(),
          .builds_not_started = builds - static_cast<std::size_t>(result.builds_started),
          .requested_core_hours = requested};
}

}  // namespace

double saving(const Bill& bill, const Bill& baseline) {
  const auto [ours, theirs] = bill.cost && baseline.cost ? std::pair{*bill.cost, *baseline.cost}
                                                         : std::pair{bill.core_hours, baseline.core_hours};
  return theirs > 0 ? 1 - ours / theirs : 0;
}

std::vector<Prediction> predict(const Study& study, std::span<const Variation> variations,
                                const std::function<void()>& on_done) {
  std::vector<Prediction> predictions(variations.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t at = next++; at < variations.size(); at = next++) {
      Study varied = study;
      variations[at](varied);
      predictions[at] = play(varied);
      on_done();
    }
  };
  const std::size_t threads = std::min<std::size_t>(std::thread::hardware_concurrency(), variations.size());
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (auto& helper : helpers) helper.get();
  return predictions;
}

Bill floor_bill(const Study& study) {
  const std::vector<Usage> usages = usages_of(study.load);
  std::vector<Bill> bills;
  for (const GroupSpec& group : study.groups) {
    const Resources& room = group.node.allocatable;
    std::vector<double> nodes = means_by_period(usages, study.load.length, [&](const Compute& used) {
      const double needed = std::max(ratio(used.cpu, room.cpu), ratio(used.memory, room.memory));
      return study.groups.size() > 1 ? needed : std::max(std::ceil(needed), 1.0 * group.min);
    });
    const double hours = hours_under(nodes, study.load.length);
    bills.push_back(bill_of(hours, {{group.id, hours}}, std::move(nodes), study));
  }
  return std::ranges::min(bills, {}, expense);
}

Comparison compare(const Study& study, std::span<const PastNode> paid_nodes, bool alternatives,
                   const std::function<void()>& on_done) {
  Comparison comparison{.floor = floor_bill(study)};
  if (!paid_nodes.empty()) {
    comparison.paid = paid_bill(study, paid_nodes);
    if (comparison.paid->node_hours == 0) throw Error("none of the paid nodes was there while the builds ran");
  }
  std::vector<Variation> variations{[](Study&) {}};
  const auto was_measured = [](const PastBuild& build) { return build.cpu_used || build.memory_peak; };
  if (alternatives) variations.emplace_back([](Study& varied) { varied.policy.down.retire = false; });
  if (alternatives && std::ranges::any_of(study.load.builds, was_measured)) {
    comparison.sized_builds = backtest(study.load.builds, false);
    variations.emplace_back([&](Study& varied) { varied.load.builds = comparison.sized_builds; });
  }
  const std::vector<Prediction> predictions = predict(study, variations, on_done);
  const auto nth = [&](std::size_t at) {
    return at < predictions.size() ? std::optional{predictions[at]} : std::nullopt;
  };
  comparison.given = predictions.front();
  comparison.without_retiring = nth(1);
  comparison.with_measured_sizing = nth(2);
  return comparison;
}

}  // namespace stepdown::simulation
