#include "io/os/task_queues.hpp"

#include <algorithm>

#include "io/log/log.hpp"

namespace stepdown {

TaskQueues::~TaskQueues() {
  for (Queue& queue : queues_) queue.thread.request_stop();
  queues_.clear();
}

void TaskQueues::post(const std::string& name, Task task) {
  const std::scoped_lock lock{mutex_};
  std::erase_if(queues_, [](const Queue& queue) { return queue.ended; });
  if (const auto queue = std::ranges::find(queues_, name, &Queue::name); queue != queues_.end()) {
    return queue->tasks.push_back(std::move(task));
  }
  Queue& queue = queues_.emplace_back(Queue{name, {std::move(task)}});
  queue.thread = std::jthread{[this, &queue](const std::stop_token& stop) { run(queue, stop); }};
}

void TaskQueues::clear(const std::string& name) {
  const std::scoped_lock lock{mutex_};
  if (const auto queue = std::ranges::find(queues_, name, &Queue::name); queue != queues_.end()) queue->tasks.clear();
}

void TaskQueues::run(Queue& queue, const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  while (!queue.tasks.empty() && !stop.stop_requested()) {
    const Task task = std::move(queue.tasks.front());
    queue.tasks.pop_front();
    lock.unlock();
    try {
      task(stop);
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) log::warn("{}", error.what());
    }
    lock.lock();
  }
  queue.ended = true;
}

}  // namespace stepdown
