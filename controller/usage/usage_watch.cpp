#include "controller/usage/usage_watch.hpp"

#include "core/profiles/estimate.hpp"
#include "io/codec/decode.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

kube::Event harm_event(const Pod& pod) {
  const BuildUsage usage = BuildUsage::of(pod);
  std::string message =
      fmt::format("{} with a memory request of {}; its author's was {}.", name_of(pod.failure),
                  format_amount(kMemory, usage.given.memory()), format_amount(kMemory, usage.requested.memory()));
  if (!pod.work->job.empty()) {
    message += fmt::format(" Measured sizing gives the job {:.200} its author's requests until {} builds have passed.",
                           pod.work->job, kMinBuildsAfterHarm);
  }
  return {{"Pod", pod.ns.str(), pod.name, pod.uid}, kube::EventType::Warning, "SizedBuildHarmed", message};
}

}  // namespace

UsageWatch::UsageWatch(const kube::Client& client, kube::RateLimit limit, Duration interval, Metrics& metrics,
                       std::function<void()> on_harm)
    : on_harm_(std::move(on_harm)),
      harmed_(metrics.counters("stepdown_sizing_builds_harmed_total",
                               "Builds that were OOM-killed or evicted after sizing lowered a request.", {"reason"})),
      core_seconds_(
          metrics.counters("stepdown_sizing_given_back_core_seconds_total",
                           "The cpu that sizing took off builds' requests, times how long they held a node.")({})),
      byte_seconds_(
          metrics.counters("stepdown_sizing_given_back_byte_seconds_total",
                           "The memory that sizing took off builds' requests, times how long they held a node.")({})),
      log_(std::chrono::floor<std::chrono::seconds>(steady_now())),
      poller_(client.config(), limit, interval),
      failed_(client, kube::resources::kPods.with_fields("status.phase=Failed").as_optional(), [this](Json json) {
        const PodPtr pod = std::make_shared<const Pod>(decode_pod_leniently(json));
        note(pod);
        return pod->failure;
      }) {
  for (const Failure failure : {Failure::OomKilled, Failure::Evicted}) harmed_({std::string{name_of(failure)}});
}

void UsageWatch::note(const PodPtr& pod) {
  if (pod->failure == Failure::None) return;
  std::unique_lock lock{mutex_};
  const bool newly_harmed = log_.note(pod, steady_now());
  lock.unlock();
  if (newly_harmed) on_harm_();
}

std::vector<kube::Event> UsageWatch::add_to(Objects& objects, bool leading) {
  std::set<Symbol> namespaces;
  for (const PodPtr& pod : objects.pods) {
    if (!pod->node.empty() && !pod->work->job.empty()) namespaces.insert(pod->ns);
  }
  poller_.follow(std::move(namespaces));
  objects.usage = poller_.latest();

  const Time now = steady_now();
  const Duration elapsed = now - last_pass_.value_or(now);
  last_pass_ = now;
  std::unique_lock lock{mutex_};
  const All<Pod> harmed = log_.add_to(objects, now);
  lock.unlock();
  if (!leading) return {};

  count_given_back(objects, elapsed);
  std::vector<kube::Event> events;
  for (const PodPtr& pod : harmed) {
    harmed_({std::string{name_of(pod->failure)}}).add();
    events.push_back(harm_event(*pod));
  }
  return events;
}

void UsageWatch::count_given_back(const Objects& objects, Duration elapsed) const {
  Quantity cpu;
  Quantity memory;
  for (const PodPtr& pod : objects.pods) {
    if (pod->node.empty()) continue;
    cpu += std::max(pod->traits->cpu_given_back, Quantity{});
    memory += std::max(pod->traits->memory_given_back, Quantity{});
  }
  core_seconds_.add(cpu.to_double() * to_seconds(elapsed));
  byte_seconds_.add(memory.to_double() * to_seconds(elapsed));
}

}  // namespace stepdown
