#include "controller/providers/cloud/polling.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "controller/providers/cloud/cloud_error.hpp"
#include "core/model/backoff.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

constexpr Duration kMaxPollInterval = 1min;
// Commands come in bursts, and one read will show them all.
constexpr Duration kMinPollInterval = 1s;

class PollingProvider final : public Provider {
 public:
  PollingProvider(std::unique_ptr<Cloud> cloud, Duration interval)
      : cloud_(std::move(cloud)), interval_(interval), reader_([this](const std::stop_token& stop) { run(stop); }) {}

  std::shared_ptr<const CloudView> view() const override {
    const std::scoped_lock lock{mutex_};
    return view_;
  }

  // Each command is a single write, so none is ever left half done.
  void take_over(std::stop_token /*stop*/) override {}

  Outcome execute(const CloudCommand& command, std::stop_token stop) override {
    Outcome outcome = apply(command, stop);
    const std::scoped_lock lock{mutex_};
    outdated_ = true;
    changed_.notify_all();
    return outcome;
  }

 private:
  Outcome apply(const CloudCommand& command, const std::stop_token& stop) {
    try {
      return cloud_->apply(command, stop);
    } catch (const CloudError& error) {
      const ProviderFault fault{error.code, error.what()};
      return error.error_class == ErrorClass::Unclear ? Outcome{outcome::Unknown{fault}} : outcome::Failed{fault};
    } catch (const std::exception& error) {
      return outcome::Unknown{{"badReply", error.what()}};
    }
  }

  void run(const std::stop_token& stop) {
    Duration rest = interval_;
    while (!stop.stop_requested()) {
      try {
        refresh(stop);
        rest = interval_;
        const Duration least = std::min(interval_, kMinPollInterval);
        sleep_for(stop, least);
        std::unique_lock lock{mutex_};
        changed_.wait_for(lock, stop, interval_ - least, [&] { return outdated_; });
        outdated_ = false;
      } catch (const std::exception& error) {
        if (!stop.stop_requested()) log::warn("cannot read the node groups: {}", error.what());
        sleep_for(stop, rest);
        rest = ExponentialBackoff{interval_, std::max(interval_, kMaxPollInterval)}.after(rest);
      }
    }
  }

  void refresh(const std::stop_token& stop) {
    const Time began = steady_now();
    CloudView view = cloud_->read(stop);
    view.as_of = began;
    const std::scoped_lock lock{mutex_};
    view_ = std::make_shared<const CloudView>(std::move(view));
  }

  std::unique_ptr<Cloud> cloud_;
  Duration interval_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<const CloudView> view_;
  bool outdated_ = false;
  std::jthread reader_;
};

}  // namespace

std::unique_ptr<Provider> poll(std::unique_ptr<Cloud> cloud, Duration interval) {
  return std::make_unique<PollingProvider>(std::move(cloud), interval);
}

}  // namespace stepdown
