#include "io/os/clock.hpp"

#include <condition_variable>
#include <mutex>
#include <random>

#include "core/model/steady_time.hpp"

namespace stepdown {

Time steady_now() {
  static std::mutex mutex;
  static SteadyTime time;
  const std::scoped_lock lock{mutex};
  return time.read(since({}), wall_now());
}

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
