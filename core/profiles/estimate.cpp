#include "core/profiles/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace stepdown {
namespace {

constexpr std::size_t kMaxRecentRequests = 4;
// The author's request counts for as much as this many builds, so the margin narrows as builds add up.
constexpr double kWeightOfAuthor = 2;
// A smaller cut is not worth its risk.
constexpr double kSmallestCut = 0.05;
// A build that was harmed needed more than it was given, by an amount that nobody saw.
constexpr double kStepAfterHarm = 1.25;
// A build that takes every core it sees uses more than any node of that size has left to request.
constexpr double kShareOfCpuToRaiseTo = 0.8;

struct ResourceRule {
  std::int32_t Size::* amount;
  std::size_t percentile;
  double margin;
};

// Too little cpu slows a build, but too little memory can end it.
constexpr ResourceRule kCpuRule{&Size::millicores, 90, 1.15};
constexpr ResourceRule kMemoryRule{&Size::mebibytes, 98, 1.02};

// By nearest rank. There must be some values.
template <class Value>
Value percentile_of(std::vector<Value> values, std::size_t percent) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>((values.size() * percent + 99) / 100 - 1);
  std::ranges::nth_element(values, nth);
  return *nth;
}

std::int32_t rounded_up(double amount) { return static_cast<std::int32_t>(std::min(std::ceil(amount), 0x1p31 - 1)); }

struct UsageSamples {
  std::vector<std::int32_t> amounts;
  std::size_t sound = 0;  // builds since the last harm that ran to their end; one that failed may have missed its peak

  void add(std::int32_t amount, Failure failure) {
    if (is_harm(failure)) sound = 0;
    if (amount == 0) return;
    amounts.push_back(amount);
    if (failure == Failure::None) ++sound;
  }
};

// Sets one resource's part of the estimate, and gives whether there were builds enough.
bool apply_rule(const ResourceRule& rule, const UsageSamples& samples, std::size_t least, std::int32_t floor,
                Estimate& estimate) {
  if (samples.amounts.empty()) return false;
  const std::int32_t used = percentile_of(samples.amounts, rule.percentile);
  estimate.used.*rule.amount = used;
  if (samples.sound < least) return false;

  const double requested = estimate.requested.*rule.amount;
  const double enough = used * rule.margin;
  const double doubt = kWeightOfAuthor / (kWeightOfAuthor + static_cast<double>(samples.sound));
  const std::int32_t lowered = std::max(rounded_up(enough + (requested - enough) * doubt), floor);
  if (lowered <= requested * (1 - kSmallestCut)) estimate.lowered.*rule.amount = lowered;
  return true;
}

// The Mann-Whitney test on the latest builds, because durations vary widely and a mean would follow their outliers.
bool took_longer(std::span<const Duration> lowered, std::span<const Duration> controls) {
  constexpr std::size_t kLatest = 20;
  constexpr double kDeviations = 1.9;  // three slower than all of three others are enough
  constexpr double kNoticeable = 1.1;
  lowered = lowered.last(std::min(lowered.size(), kLatest));
  controls = controls.last(std::min(controls.size(), kLatest));
  if (lowered.empty() || controls.empty()) return false;
  double slower = 0;
  for (const Duration duration : lowered) {
    for (const Duration control : controls) slower += duration > control ? 1 : 0;
  }
  const auto pairs = static_cast<double>(lowered.size() * controls.size());
  const double deviation = std::sqrt(pairs * static_cast<double>(lowered.size() + controls.size() + 1) / 12);
  const auto median = [](std::span<const Duration> all) {
    return to_seconds(percentile_of(std::vector<Duration>(all.begin(), all.end()), 50));
  };
  return slower - pairs / 2 >= kDeviations * deviation && median(lowered) > kNoticeable * median(controls);
}

struct Evidence {
  UsageSamples cpu;
  UsageSamples memory;
  std::vector<Duration> lowered_durations;
  std::vector<Duration> control_durations;
  std::int32_t memory_floor = 0;
  std::size_t builds = 0;
  bool harmed = false;
  bool starts_containers = false;

  void add(const BuildRecord& build) {
    const BuildUsage& usage = build.usage;
    ++builds;
    starts_containers = starts_containers || usage.starts_containers;
    harmed = harmed || is_harm(usage.failure);
    cpu.add(usage.used.millicores, usage.failure);
    // The peak that ends in an OOM kill falls between two readings.
    memory.add(std::max(usage.used.mebibytes, usage.failure == Failure::OomKilled ? usage.given.mebibytes : 0),
               usage.failure);
    if (is_harm(usage.failure) && usage.given.mebibytes < usage.requested.mebibytes) {
      memory_floor = std::max(memory_floor, rounded_up(usage.given.mebibytes * kStepAfterHarm));
    }
    if (usage.failure == Failure::None && usage.used != Size{}) {
      (usage.given.millicores < usage.requested.millicores ? lowered_durations : control_durations)
          .push_back(build.duration);
    }
  }

  [[nodiscard]] Distrust why_too_few() const {
    if (harmed) return Distrust::Harmed;
    const bool mostly_unmeasured = std::max(cpu.amounts.size(), memory.amounts.size()) * 2 < builds;
    return mostly_unmeasured ? Distrust::NotMeasured : Distrust::TooFewBuilds;
  }
};

}  // namespace

std::string describe(Distrust distrust) {
  switch (distrust) {
    case Distrust::TooFewBuilds:
      return fmt::format("fewer than {} builds with these requests have been measured", kMinBuildsToSize);
    case Distrust::NotMeasured: return "its builds are too short to sample, or there are no metrics";
    case Distrust::StartsContainers: return "it can start containers of its own, which its metrics may leave out";
    case Distrust::Harmed:
      return fmt::format("a build was OOM-killed or evicted, and fewer than {} have passed since", kMinBuildsAfterHarm);
  }
  return {};
}

Size Estimate::next_request(bool may_raise, std::uint64_t draw) const {
  Size next = lowered;
  if (draw % kBuildsPerControl == 0) next.millicores = requested.millicores;
  for (const auto amount : {&Size::millicores, &Size::mebibytes}) {
    if (may_raise && raised.*amount > requested.*amount) next.*amount = raised.*amount;
  }
  return next;
}

Estimate estimate_usage(std::span<const BuildRecord> builds, Size requested) {
  Evidence evidence;
  for (const BuildRecord& build : builds) {
    if (build.usage.requested == requested) evidence.add(build);
  }
  Estimate estimate{.requested = requested, .lowered = requested, .raised = requested};
  if (evidence.starts_containers) {
    estimate.distrust = Distrust::StartsContainers;
    return estimate;
  }

  const std::size_t least = evidence.harmed ? kMinBuildsAfterHarm : kMinBuildsToSize;
  const bool knows_cpu = apply_rule(kCpuRule, evidence.cpu, least, 0, estimate);
  const bool knows_memory = apply_rule(kMemoryRule, evidence.memory, least, evidence.memory_floor, estimate);
  if (!knows_cpu && !knows_memory) estimate.distrust = evidence.why_too_few();
  // With no margin, so that it fits a node on which the job has run.
  if (knows_memory) estimate.raised.mebibytes = std::max(requested.mebibytes, estimate.used.mebibytes);
  if (knows_cpu) {
    const std::int32_t usual = percentile_of(evidence.cpu.amounts, 50);
    estimate.raised.millicores = std::max(requested.millicores, rounded_up(usual * kShareOfCpuToRaiseTo));
  }
  estimate.slowed = took_longer(evidence.lowered_durations, evidence.control_durations);
  if (estimate.slowed) estimate.lowered.millicores = requested.millicores;
  return estimate;
}

std::vector<Estimate> estimate_recent_requests(std::span<const BuildRecord> builds) {
  std::vector<Estimate> estimates;
  for (const BuildRecord& build : std::views::reverse(builds)) {
    if (estimates.size() == kMaxRecentRequests) break;
    if (std::ranges::count(estimates, build.usage.requested, &Estimate::requested) > 0) continue;
    estimates.push_back(estimate_usage(builds, build.usage.requested));
  }
  return estimates;
}

}  // namespace stepdown
