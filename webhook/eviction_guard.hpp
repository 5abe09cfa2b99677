#pragma once

// Answers someone else's eviction of a young build with 429, which drainers take to mean "try again later".

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "core/model/time.hpp"
#include "io/codec/json.hpp"
#include "io/metrics/metrics.hpp"
#include "io/net/http.hpp"

namespace stepdown::webhook {

inline constexpr std::string_view kEvictionPath = "/validate-eviction";

struct GuardPolicy {
  Duration protect_for{};  // from a build's start; zero: off
  std::set<std::string, std::less<>> exempt_users;
};

// What the eviction of a pod would lose.
struct RunningWork {
  std::string pod_uid;
  Time started;
};

// For one thread at a time.
class EvictionGuard {
 public:
  using FindWork = std::function<std::optional<RunningWork>(std::string_view ns, std::string_view name)>;

  EvictionGuard(GuardPolicy policy, FindWork find_work, bool dry_run, Metrics& metrics);

  [[nodiscard]] net::Response answer(const net::Request& request, Time now);

 private:
  // Why the eviction must wait, if it must.
  [[nodiscard]] std::optional<std::string> refusal(Json request, Time now) const;

  GuardPolicy policy_;
  FindWork find_work_;
  bool dry_run_;
  Counters reviews_;
  JsonParser parser_;
};

}  // namespace stepdown::webhook
