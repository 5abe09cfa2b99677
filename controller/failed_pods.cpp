#include "controller/failed_pods.hpp"

#include "io/codec/decode.hpp"

namespace stepdown {

FailedPodWatch::Names::Names(const kube::Client& client, AnyDecoder decode, std::function<void()> on_change)
    : AnyCache(client, kube::resources::kPods.with_fields("status.phase=Failed").with_cached_first_list(),
               std::move(decode), std::move(on_change), {}) {}

FailedPodWatch::FailedPodWatch(const kube::Client& client, OnPod on_pod)
    : on_pod_(std::move(on_pod)),
      names_(
          client,
          [this, present = AnyObject{std::make_shared<const bool>()}](Json json, const AnyObject& previous) {
            on_pod_(json, std::make_shared<const Pod>(decode_pod_leniently(json)), listed_ && !previous);
            return present;
          },
          [this] { listed_ = true; }) {}

}  // namespace stepdown
