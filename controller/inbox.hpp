#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "core/loop/messages.hpp"

namespace stepdown {

// Carries events from any thread to the one that runs the Loop.
class Inbox {
 public:
  void post(LoopEvent event) {
    const std::scoped_lock lock{mutex_};
    events_.push_back(std::move(event));
    posted_.notify_one();
  }

  [[nodiscard]] std::optional<LoopEvent> take(Duration max_wait) {
    std::unique_lock lock{mutex_};
    if (!posted_.wait_for(lock, max_wait, [&] { return !events_.empty(); })) return std::nullopt;
    LoopEvent event = std::move(events_.front());
    events_.pop_front();
    return event;
  }

 private:
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<LoopEvent> events_;
};

}  // namespace stepdown
