#include "controller/usage/usage_watch.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include "core/model/demand.hpp"
#include "core/profiles/estimate.hpp"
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
  return {{"Pod", pod.ns.str(), pod.name.str(), pod.uid.str()},
          kube::EventType::Warning,
          "SizedBuildHarmed",
          message,
          job_in_words(pod)};
}

}  // namespace

UsageWatch::UsageWatch(const kube::Client& client, kube::RateLimit limit, Duration interval, Metrics& metrics,
                       std::function<void()> on_harm)
    : on_harm_(std::move(on_harm)),
      harmed_(metrics.counters("stepdown_sizing_builds_harmed_total",
                               "Builds that were OOM-killed or evicted after sizing lowered their memory.",
                               {"reason"})),
      core_seconds_(
          metrics.counters("stepdown_sizing_given_back_core_seconds_total",
                           "The cpu that sizing took off builds' requests, times how long they held a node.")({})),
      byte_seconds_(
          metrics.counters("stepdown_sizing_given_back_byte_seconds_total",
                           "The memory that sizing took off builds' requests, times how long they held a node.")({})),
      log_(std::chrono::floor<std::chrono::seconds>(steady_now())),
      poller_(client.config(), limit, interval) {
  for (const Failure failure : {Failure::OomKilled, Failure::Evicted}) harmed_({std::string{name_of(failure)}});
}

void UsageWatch::note(const PodPtr& pod) {
  if (!FailureLog::may_matter(*pod)) return;
  std::unique_lock lock{mutex_};
  const bool newly_harmed = log_.note(pod, steady_now());
  lock.unlock();
  if (newly_harmed) on_harm_();
}

std::vector<kube::Event> UsageWatch::add_to(Objects& objects, bool leading) {
  boost::unordered_flat_set<Symbol, Symbol::ByAddress> namespaces;
  Compute given_back;
  for (const PodPtr& pod : objects.pods) {
    if (pod->node.empty()) continue;
    given_back.cpu += std::max(pod->traits->cpu_given_back, Quantity{});
    given_back.memory += std::max(pod->traits->memory_given_back, Quantity{});
    if (!pod->work->job.empty()) namespaces.insert(pod->ns);
  }
  poller_.follow({namespaces.begin(), namespaces.end()});
  objects.usage = poller_.latest();

  const Time now = steady_now();
  const Duration elapsed = now - last_pass_.value_or(now);
  last_pass_ = now;
  std::unique_lock lock{mutex_};
  const All<Pod> harmed = log_.add_to(objects, now);
  lock.unlock();
  if (!leading) return {};

  core_seconds_.add(given_back.cpu.to_double() * to_seconds(elapsed));
  byte_seconds_.add(given_back.memory.to_double() * to_seconds(elapsed));
  std::vector<kube::Event> events;
  for (const PodPtr& pod : harmed) {
    harmed_({std::string{name_of(pod->failure)}}).add();
    events.push_back(harm_event(*pod));
  }
  return events;
}

}  // namespace stepdown
