#include "controller/reporting/waiting.hpp"

#include "io/log/log.hpp"

namespace stepdown {
namespace {

// Five minutes by default: longer than a boot.
constexpr int kScansInALongWait = 30;

LabelValues wait_labels(const Symbol& group, WaitCause cause) { return {group.str(), std::string{name_of(cause)}}; }

}  // namespace

WaitReporter::WaitReporter(Metrics& metrics, Duration scan_interval)
    : long_wait_(kScansInALongWait * scan_interval),
      waited_(metrics.histograms("stepdown_build_wait_seconds", "The time from a build's creation until it had a node.",
                                 {1, 5, 15, 30, 60, 90, 120, 180, 300, 600, 1200, 1800, 3600}, {"group", "cause"})),
      waiting_(metrics.gauge_set("stepdown_waiting_builds", "Builds that have no node yet.", {"group", "cause"})),
      longest_(
          metrics.gauge_set("stepdown_longest_wait_seconds", "The age of the oldest of them.", {"group", "cause"})) {
  waited_(wait_labels({}, WaitCause::Scheduler));
}

std::vector<EndedWait> WaitReporter::planned(const Report& report) {
  const Plan& plan = report.plan;
  GaugeValues counts{{wait_labels({}, WaitCause::Scheduler), 0}};
  GaugeValues ages = counts;
  for (const Wait& wait : plan.waits) {
    if (!is_build(*wait.pod)) continue;
    const LabelValues labels = wait_labels(wait.reason.group, wait.reason.cause);
    ++counts[labels];
    ages[labels] = std::max(ages[labels], to_seconds(wait.length(plan.time)));
  }
  waiting_(counts);
  longest_(ages);
  // A series that appears with its first observation shows no increase.
  for (const auto& [labels, count] : counts) waited_(labels);

  std::vector<EndedWait> all_ended = tracker_.observe(plan.newly_bound_builds, plan.waits, plan.cluster, plan.time);
  for (const EndedWait& ended : all_ended) {
    waited_(wait_labels(ended.group, ended.cause())).observe(to_seconds(ended.length()));
    if (ended.length() >= long_wait_) log::info("{}", ended.story());
  }
  return all_ended;
}

void WaitReporter::standing_by() {
  tracker_ = {};
  waiting_({});
  longest_({});
}

}  // namespace stepdown
