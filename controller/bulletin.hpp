#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>

#include "controller/reporting/report.hpp"
#include "io/os/clock.hpp"

namespace stepdown {

// What the loop shares with the threads that serve probes and watch pods.
class Bulletin {
 public:
  struct Page {
    std::shared_ptr<const Report> report;
    std::string fault = "starting";  // why the last pass did not take place
    Steady::time_point attempted = Steady::now();
    Steady::time_point succeeded = Steady::now();
  };

  [[nodiscard]] Page read() const {
    const std::scoped_lock lock{mutex_};
    return page_;
  }

  void post(Page page) {
    const std::scoped_lock lock{mutex_};
    std::swap(page_, page);
  }

  void ring() {
    const std::scoped_lock lock{mutex_};
    rung_ = true;
    bell_.notify_one();
  }

  bool wait_for_ring(const std::stop_token& stop, Duration limit) {
    std::unique_lock lock{mutex_};
    bell_.wait_for(lock, stop, limit, [&] { return rung_; });
    return std::exchange(rung_, false);
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable_any bell_;
  bool rung_ = false;
  Page page_;
};

}  // namespace stepdown
