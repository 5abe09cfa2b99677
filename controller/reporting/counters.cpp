#include "controller/reporting/counters.hpp"

#include "core/model/overloaded.hpp"

namespace stepdown {
namespace {

std::vector<double> duration_buckets() {
  std::vector<double> buckets{0.01};
  while (buckets.size() < 30) buckets.push_back(buckets.back() * 1.5);
  return buckets;
}

// A series that appears with its first increment shows no increase.
Counters from_zero(Counters counters, std::initializer_list<const char*> values) {
  for (const char* value : values) counters({value});
  return counters;
}

double timestamp(Time time) { return to_seconds(time.time_since_epoch()); }

std::optional<std::string> limit_name(const Symbol& resource) {
  if (resource == kCpu) return "CpuResourceLimit";
  if (resource == kMemory) return "MemoryResourceLimit";
  return std::nullopt;
}

}  // namespace

ActivityMetrics::ActivityMetrics(Metrics& m, Time now)
    : leader_(m.gauges("stepdown_leader", "1 on the replica that leads.")({})),
      last_pass_(
          m.gauges("stepdown_last_pass_timestamp_seconds", "When the last pass ended, or the process began.")({})),
      builds_lost_(m.counters("stepdown_builds_lost_total", "Builds on nodes that were removed as long unready.")({})),
      builds_disrupted_(
          m.counters("stepdown_builds_disrupted_total", "Builds that others ended or refused.", {"cause"})),
      fallback_nodes_(m.counters("stepdown_fallback_nodes_total",
                                 "Nodes ordered from a group in place of one that had failed.")({})),
      removals_(from_zero(m.counters("stepdown_removals_total", "Removals that have ended.", {"result"}),
                          {"removed", "aborted", "failed"})),
      last_activity_(m.gauges("cluster_autoscaler_last_activity", "When it last ran, in Unix seconds.", {"activity"})),
      duration_(m.histograms("cluster_autoscaler_function_duration_seconds", "The time of a pass.", duration_buckets(),
                             {"function"})({"main"})),
      duration_quantiles_(m.summaries("cluster_autoscaler_function_duration_quantile_seconds", "The time of a pass.",
                                      {"function"})({"main"})),
      errors_(from_zero(m.counters("cluster_autoscaler_errors_total", "Calls and passes that failed.", {"type"}),
                        {"apiCallError", "cloudProviderError"})),
      scaled_up_(m.counters("cluster_autoscaler_scaled_up_nodes_total", "Nodes that were ordered.")({})),
      scaled_down_(
          from_zero(m.counters("cluster_autoscaler_scaled_down_nodes_total", "Nodes that were removed.", {"reason"}),
                    {"empty", "underutilized", "unready"})),
      failed_scale_ups_(from_zero(
          m.counters("cluster_autoscaler_failed_scale_ups_total", "Scale-ups that came to nothing.", {"reason"}),
          {"timeout"})),
      unregistered_removed_(m.counters("cluster_autoscaler_old_unregistered_nodes_removed_count",
                                       "Instances that were removed because they never became nodes.")({})),
      evicted_(from_zero(m.counters("cluster_autoscaler_evicted_pods_total", "Evictions.", {"eviction_result"}),
                         {"succeeded", "failed"})),
      skipped_(m.counters("cluster_autoscaler_skipped_scale_events_count",
                          "Passes in which a total limit held scaling back.", {"direction", "reason"})) {
  last_pass_.set(timestamp(now));
  for (const DisruptionCause cause : kDisruptionCauses) builds_disrupted_({std::string{name_of(cause)}});
}

void ActivityMetrics::passed(std::chrono::duration<double> took, Time now) const {
  duration_.observe(took.count());
  duration_quantiles_.observe(took.count());
  last_pass_.set(timestamp(now));
  for (const char* activity : {"main", "autoscaling", "scaleUp", "scaleDown"}) {
    last_activity_({activity}).set(timestamp(now));
  }
}

void ActivityMetrics::could_not_pass() const { errors_({"apiCallError"}).add(); }

void ActivityMetrics::acted(const Plan& plan) const {
  for (const Growth& growth : plan.scale_up.growths) {
    if (!growth.instead_of.empty()) fallback_nodes_.add(growth.add);
  }
  std::set<std::pair<std::string, Symbol>> held;
  for (const Symbol& resource : plan.scale_up.resource_limits_reached) held.emplace("up", resource);
  for (const NodeVerdict& judged : plan.nodes) {
    const auto* stays = judged.as<verdict::Unremovable>();
    if (const auto* limit =
            stays != nullptr ? std::get_if<unremovable::MinimalResourceLimitExceeded>(&stays->why) : nullptr) {
      held.emplace("down", limit->resource);
    }
  }
  for (const auto& [direction, resource] : held) {
    if (const auto name = limit_name(resource)) skipped_({direction, *name}).add();
  }
}

void ActivityMetrics::answered(const Answer& answer) const {
  match(
      answer, [&](const answer::Cloud& cloud) { count_command(cloud); },
      [&](const answer::Removed& removal) { count_removal(removal); },
      [&](const answer::Evicted& eviction) { evicted_({eviction.fault ? "failed" : "succeeded"}).add(); },
      [](const RunNotice&) {}, [&](const answer::RunCallFailed&) { errors_({"apiCallError"}).add(); },
      [&](const answer::WriteFailed&) { errors_({"apiCallError"}).add(); });
}

void ActivityMetrics::count_command(const answer::Cloud& cloud) const {
  if (std::holds_alternative<outcome::Outdated>(cloud.outcome)) return;
  if (!std::holds_alternative<outcome::Done>(cloud.outcome)) return errors_({"cloudProviderError"}).add();
  if (const auto* resize = std::get_if<Resize>(&cloud.command)) scaled_up_.add(std::max(0, resize->to - resize->from));
  if (std::holds_alternative<DeleteInstance>(cloud.command)) unregistered_removed_.add();
}

void ActivityMetrics::count_removal(const answer::Removed& removal) const {
  const auto& [order, result] = removal;
  if (order.node.empty()) return result.outcome ? count_command({*order.command, *result.outcome}) : void();
  builds_lost_.add(static_cast<double>(result.lost_builds.size()));
  if (result.end == RemovalEnd::Aborted) return removals_({"aborted"}).add();
  if (result.end != RemovalEnd::Removed) {
    errors_({result.outcome ? "cloudProviderError" : "apiCallError"}).add();
    return removals_({"failed"}).add();
  }
  removals_({"removed"}).add();
  scaled_down_({order.unready ? "unready" : order.empty() ? "empty" : "underutilized"}).add();
}

}  // namespace stepdown
