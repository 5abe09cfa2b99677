#include "core/profiles/usage_meter.hpp"

#include <algorithm>
#include <string_view>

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

void UsageMeter::observe(const Objects& objects, Time now) {
  std::erase_if(by_uid_, [&](const auto& entry) { return entry.second.seen != last_pass_; });
  std::unordered_map<Symbol, std::unordered_map<std::string_view, const PodUsage*>> latest;
  for (const auto& reading : objects.usage) latest[reading->ns][reading->name] = reading.get();

  for (const PodPtr& pod : objects.pods) {
    if (pod->phase != Phase::Running || pod->work->job.empty()) continue;
    // What ran before our first pass ran unmeasured.
    const Time since = last_pass_ ? now : std::min(pod->running_since(), now);
    Readings& readings = by_uid_.try_emplace(pod->uid, Readings{.since = since, .fresh = since}).first->second;
    readings.seen = now;
    const auto& by_name = latest[pod->ns];
    // An older reading is of an earlier pod with the same name.
    if (const auto found = by_name.find(pod->name); found != by_name.end() && found->second->at >= pod->created) {
      readings.add(*found->second, now);
    }
  }
  last_pass_ = now;
}

Size UsageMeter::used_by(const Pod& build) const {
  const auto found = by_uid_.find(build.uid);
  if (found == by_uid_.end()) return {};
  const Readings& readings = found->second;
  const Duration longest_gap = std::max(readings.longest_gap, readings.seen - readings.fresh);
  if (readings.count < kMinReadings || longest_gap * 2 > readings.seen - readings.since) return {};
  const Quantity mean = Quantity::nanos(readings.cpu_sum.to_nanos() / static_cast<Int128>(readings.count));
  return Size::of(std::max(mean, Quantity::millis(1)), readings.memory_peak);
}

}  // namespace stepdown
