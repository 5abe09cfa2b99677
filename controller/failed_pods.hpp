#pragma once

#include <atomic>
#include <functional>

#include "core/model/pod.hpp"
#include "io/kube/cache.hpp"

namespace stepdown {

// When a pod leaves the watch of unfinished pods, that shows it as it was before. This one shows why it left.
class FailedPodWatch {
 public:
  // Runs on the watch's thread for each version of a failed pod. `just_failed` is true once for a pod, and never for
  // one that had failed before we started.
  using OnPod = std::function<void(Json json, const PodPtr& pod, bool just_failed)>;

  FailedPodWatch(const kube::Client& client, OnPod on_pod);

 private:
  // Keeps only which pods there are.
  struct Names : kube::AnyCache {
    Names(const kube::Client& client, AnyDecoder decode, std::function<void()> on_change);
  };

  OnPod on_pod_;
  std::atomic<bool> listed_ = false;
  Names names_;
};

}  // namespace stepdown
