#pragma once

#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <thread>

namespace stepdown {

// Background work. Tasks in one lane run in order, and a lane that is stuck holds up no other.
class Lanes {
 public:
  using Task = std::function<void(const std::stop_token&)>;

  Lanes() = default;
  // Asks the running tasks to stop, and waits for them. The rest are dropped.
  ~Lanes();

  void post(const std::string& lane, Task task);
  // Drops the lane's tasks that have not started.
  void clear(const std::string& lane);

 private:
  struct Lane {
    std::string name;
    std::deque<Task> tasks;
    bool ended = false;
    std::jthread thread;
  };

  void run(Lane& lane, const std::stop_token& stop);

  std::mutex mutex_;
  std::list<Lane> lanes_;
};

}  // namespace stepdown
