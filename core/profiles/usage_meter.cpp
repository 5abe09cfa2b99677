#include "core/profiles/usage_meter.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace stepdown {

void UsageMeter::Readings::add(const PodUsage& reading, Time now) {
  // The API is read more often than its figures change.
  if (count > 0 && reading.at <= stamp) return;
  longest_gap = std::max(longest_gap, now - fresh);
  fresh = now;
  stamp = reading.at;
  ++count;
  cpu_sum += reading.cpu;
  memory_peak = std::max(memory_peak, reading.memory);
}

void UsageMeter::follow(const PodChange& change, Time now) {
  const Pod* pod = change.after.get();
  const bool is_measured = pod != nullptr && pod->phase == Phase::Running && !pod->work->job.empty();
  const auto carry_over = [&](auto& by_pod) {
    const auto found = by_pod.find(change.before.get());
    if (found == by_pod.end()) return;
    const auto value = found->second;
    by_pod.erase(found);
    if (is_measured) by_pod.emplace(pod, value);
  };
  carry_over(running_since_);
  carry_over(readings_);
  // What ran before our first pass ran unmeasured.
  if (is_measured) running_since_.try_emplace(pod, last_pass_ ? now : std::min(pod->running_since(), now));
}

void UsageMeter::observe(const Objects& objects, std::span<const PodChange> changes, Time now) {
  for (const PodChange& change : changes) follow(change, now);
  last_pass_ = now;
  if (objects.usage.empty()) return;

  std::unordered_map<Symbol, boost::unordered_flat_map<std::string_view, const PodUsage*, std::hash<std::string_view>>>
      latest;
  for (const auto& reading : objects.usage) latest[reading->ns][reading->name] = reading.get();
  for (const PodPtr& pod : objects.pods) {
    const auto since = running_since_.find(pod.get());
    if (since == running_since_.end()) continue;
    const auto& by_name = latest[pod->ns];
    // An older reading is of an earlier pod with the same name.
    if (const auto found = by_name.find(pod->name.view());
        found != by_name.end() && found->second->at >= pod->created) {
      readings_.try_emplace(pod.get(), Readings{.fresh = since->second}).first->second.add(*found->second, now);
    }
  }
}

Size UsageMeter::used_by(const Pod& build) const {
  const auto found = readings_.find(&build);
  if (found == readings_.end()) return {};
  const Readings& readings = found->second;
  const Time seen = last_pass_.value();
  const Duration longest_gap = std::max(readings.longest_gap, seen - readings.fresh);
  if (readings.count < kMinReadings || longest_gap * 2 > seen - running_since_.at(&build)) return {};
  const Quantity mean = Quantity::nanos(readings.cpu_sum.to_nanos() / static_cast<Int128>(readings.count));
  return Size::of(std::max(mean, Quantity::millis(1)), readings.memory_peak);
}

}  // namespace stepdown
