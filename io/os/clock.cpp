#include "io/os/clock.hpp"

#include <condition_variable>
#include <mutex>
#include <random>

namespace stepdown {

bool sleep_for(const std::stop_token& stop, Duration duration) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

Duration jittered(Duration least) {
  thread_local std::minstd_rand random{std::random_device{}()};
  return Duration{std::uniform_int_distribution{least.count(), 2 * least.count()}(random)};
}

}  // namespace stepdown
