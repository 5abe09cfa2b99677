#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "controller/usage/metrics_poller.hpp"
#include "core/profiles/failure_log.hpp"
#include "io/kube/client.hpp"
#include "io/kube/events.hpp"
#include "io/metrics/metrics.hpp"

namespace stepdown {

// Gathers what builds use and how they fail, and counts what sizing has saved and cost.
class UsageWatch {
 public:
  // `on_harm` runs on a cache's thread when a build turns out to have been OOM-killed or evicted.
  UsageWatch(const kube::Client& client, kube::RateLimit limit, Duration interval, Metrics& metrics,
             std::function<void()> on_harm);

  // For any thread, with failed pods and unfinished ones too: a container can be killed while its pod runs on.
  void note(const PodPtr& pod);

  // Adds the readings and the failed pods for a pass. Only a leader counts, and gets events to publish.
  [[nodiscard]] std::vector<kube::Event> add_to(Objects& objects, bool leading);

 private:
  std::function<void()> on_harm_;
  Counters harmed_;
  Counter core_seconds_;
  Counter byte_seconds_;
  std::optional<Time> last_pass_;
  std::mutex mutex_;  // guards the log
  FailureLog log_;
  MetricsPoller poller_;
};

}  // namespace stepdown
