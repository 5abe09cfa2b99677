#include "controller/lanes.hpp"

#include <algorithm>

#include "io/log/log.hpp"

namespace stepdown {

Lanes::~Lanes() {
  for (Lane& lane : lanes_) lane.thread.request_stop();
  lanes_.clear();
}

void Lanes::post(const std::string& name, Task task) {
  const std::scoped_lock lock{mutex_};
  std::erase_if(lanes_, [](const Lane& lane) { return lane.ended; });
  if (const auto lane = std::ranges::find(lanes_, name, &Lane::name); lane != lanes_.end()) {
    return lane->tasks.push_back(std::move(task));
  }
  Lane& lane = lanes_.emplace_back(Lane{name, {std::move(task)}});
  lane.thread = std::jthread{[this, &lane](const std::stop_token& stop) { run(lane, stop); }};
}

void Lanes::clear(const std::string& name) {
  const std::scoped_lock lock{mutex_};
  if (const auto lane = std::ranges::find(lanes_, name, &Lane::name); lane != lanes_.end()) lane->tasks.clear();
}

void Lanes::run(Lane& lane, const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  while (!lane.tasks.empty() && !stop.stop_requested()) {
    const Task task = std::move(lane.tasks.front());
    lane.tasks.pop_front();
    lock.unlock();
    try {
      task(stop);
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) log::warn("{}", error.what());
    }
    lock.lock();
  }
  lane.ended = true;
}

}  // namespace stepdown
