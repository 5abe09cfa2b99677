#pragma once

#include <algorithm>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>

#include "core/model/error.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown {

template <class Secret>
struct Expiring {
  Secret secret;
  Duration lifetime;
};

// A credential that is fetched when first needed, and again halfway through its life. Safe to use from any thread.
template <class Secret>
class Renewing {
 public:
  using Fetch = std::function<Expiring<Secret>(const std::stop_token&)>;

  explicit Renewing(Fetch fetch) : fetch_(std::move(fetch)) {}

  // Throws what `fetch` does, unless the old one is still good.
  Secret get(const std::stop_token& stop) {
    const std::scoped_lock lock{mutex_};
    const auto now = Steady::now();
    if (secret_ && now < renew_at_) return *secret_;
    try {
      auto [secret, lifetime] = fetch_(stop);
      secret_ = std::move(secret);
      expires_at_ = now + std::clamp<Duration>(lifetime, 0s, 24h);  // centuries would overflow the clock
    } catch (const Error& error) {
      if (!secret_ || now >= expires_at_) throw;
      log::warn("cannot renew the cloud's credentials yet: {}", error.what());
    }
    renew_at_ = now + (expires_at_ - now) / 2;
    return *secret_;
  }

  void forget() {
    const std::scoped_lock lock{mutex_};
    secret_.reset();
  }

 private:
  Fetch fetch_;
  std::mutex mutex_;
  std::optional<Secret> secret_;
  Steady::time_point renew_at_;
  Steady::time_point expires_at_;
};

}  // namespace stepdown
