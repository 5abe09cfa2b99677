#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "core/model/objects.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

// Reads metrics.k8s.io, which has no watch, on a thread of its own.
class MetricsPoller {
 public:
  MetricsPoller(const kube::Config& config, kube::RateLimit limit, Duration interval);

  // From now on it reads only for these namespaces.
  void follow(std::set<Symbol> namespaces);
  // Empty while the API cannot be read.
  [[nodiscard]] All<PodUsage> latest() const;

 private:
  void poll(const std::stop_token& stop);
  All<PodUsage> read(const std::set<Symbol>& namespaces, const std::stop_token& stop) const;

  kube::Client client_;  // its own, so that it never uses up the rate limit of a removal
  bool tried_ = false;
  bool failing_ = false;
  mutable std::mutex mutex_;  // guards the next two
  std::set<Symbol> namespaces_;
  All<PodUsage> latest_;
  std::jthread thread_;
};

}  // namespace stepdown
