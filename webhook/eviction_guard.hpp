#pragma once

// Answers someone else's eviction of a young build with 429, which drainers take to mean "try again later".

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "core/model/time.hpp"
#include "io/codec/json.hpp"
#include "io/kube/cache.hpp"
#include "io/metrics/metrics.hpp"
#include "io/net/http.hpp"

namespace stepdown::webhook {

inline constexpr std::string_view kEvictionPath = "/validate-eviction";

struct GuardPolicy {
  Duration protect_for{};  // from a build's start; zero: off
  std::set<std::string, std::less<>> exempt_users;
};

// All that the guard keeps of a pod.
struct GuardedPod {
  std::string uid;
  std::optional<Time> build_started;  // absent unless an eviction would lose work
  bool operator==(const GuardedPod&) const = default;
};

[[nodiscard]] GuardedPod decode_guarded_pod(Json pod);

// A review holds only the pod's name, and no review may wait on the API server, so pods are watched.
class WatchedBuilds {
 public:
  explicit WatchedBuilds(const kube::Client& client);

  // Null also while the watch cannot be trusted.
  [[nodiscard]] std::shared_ptr<const GuardedPod> find(std::string_view ns, std::string_view name) const;
  [[nodiscard]] const kube::AnyCache& cache() const { return pods_; }

 private:
  kube::Cache<GuardedPod> pods_;
};

// For one thread at a time.
class EvictionGuard {
 public:
  using FindPod = std::function<std::shared_ptr<const GuardedPod>(std::string_view ns, std::string_view name)>;

  EvictionGuard(GuardPolicy policy, FindPod find_pod, bool dry_run, Metrics& metrics);

  [[nodiscard]] net::Response answer(const net::Request& request, Time now);

 private:
  // Why the eviction must wait, if it must.
  [[nodiscard]] std::optional<std::string> refusal(Json request, Time now) const;

  GuardPolicy policy_;
  FindPod find_pod_;
  bool dry_run_;
  Counters reviews_;
  JsonParser parser_;
};

}  // namespace stepdown::webhook
