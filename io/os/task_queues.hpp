#pragma once

#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <thread>

namespace stepdown {

// Background work. Tasks in one queue run in order, and a queue that is stuck holds up no other.
class TaskQueues {
 public:
  using Task = std::function<void(const std::stop_token&)>;

  TaskQueues() = default;
  // Asks the running tasks to stop, and waits for them. The rest are dropped.
  ~TaskQueues();

  void post(const std::string& queue, Task task);
  // Drops the queue's tasks that have not started.
  void clear(const std::string& queue);

 private:
  struct Queue {
    std::string name;
    std::deque<Task> tasks;
    bool ended = false;
    std::jthread thread;
  };

  void run(Queue& queue, const std::stop_token& stop);

  std::mutex mutex_;
  std::list<Queue> queues_;
};

}  // namespace stepdown
