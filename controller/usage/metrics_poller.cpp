#include "controller/usage/metrics_poller.hpp"

#include "io/codec/sizing.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

// For more, one list of the whole cluster is cheaper than a list of each.
constexpr std::size_t kMaxSeparateLists = 16;

}  // namespace

MetricsPoller::MetricsPoller(const kube::Config& config, kube::RateLimit limit, Duration interval)
    : client_(config, limit), thread_([this, interval](const std::stop_token& stop) {
        do {
          poll(stop);
        } while (sleep_for(stop, interval));
      }) {}

void MetricsPoller::follow(std::set<Symbol> namespaces) {
  const std::scoped_lock lock{mutex_};
  namespaces_ = std::move(namespaces);
}

All<PodUsage> MetricsPoller::latest() const {
  const std::scoped_lock lock{mutex_};
  return latest_;
}

void MetricsPoller::poll(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  std::set<Symbol> namespaces = namespaces_;
  lock.unlock();
  // So that the log tells of a missing API at the start, and not when the first build comes.
  if (!tried_) namespaces.insert("default");
  tried_ = true;

  All<PodUsage> readings;
  try {
    readings = read(namespaces, stop);
    if (failing_ && !namespaces.empty()) {
      log::info("builds are measured again");
      failing_ = false;
    }
  } catch (const Error& error) {
    if (!failing_ && !stop.stop_requested())
      log::info("builds are not measured, for want of metrics.k8s.io: {}", error.what());
    failing_ = true;
  }
  lock.lock();
  latest_ = std::move(readings);
}

All<PodUsage> MetricsPoller::read(const std::set<Symbol>& namespaces, const std::stop_token& stop) const {
  All<PodUsage> readings;
  const auto keep = [&](Json item) {
    try {
      PodUsage reading = decode_pod_usage(item);
      if (namespaces.contains(reading.ns)) readings.push_back(std::make_shared<const PodUsage>(std::move(reading)));
    } catch (const Error& error) {
      log::debug("left out a pod's metrics: {}", error.what());
    }
  };
  if (namespaces.size() > kMaxSeparateLists) {
    client_.list(kube::resources::kPodMetrics, keep, {stop});
  } else {
    for (const Symbol& ns : namespaces) client_.list(kube::resources::kPodMetrics.in(ns.str()), keep, {stop});
  }
  return readings;
}

}  // namespace stepdown
