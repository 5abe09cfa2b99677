#pragma once

// Changing the size of Auto Scaling groups, and noticing when that comes to nothing.

#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "controller/providers/aws/api.hpp"

namespace stepdown::aws {

// Safe to use from any thread.
class Scaler {
 public:
  explicit Scaler(Api& api) : api_(api) {}

  [[nodiscard]] Outcome resize(const Resize& command, const std::stop_token& stop);
  [[nodiscard]] Outcome delete_instance(const DeleteInstance& command, const std::stop_token& stop);

  // What is known of the instances that a group lacks.
  struct Shortfall {
    bool none_in_flight = false;
    // AWS lists no instance for a launch that failed. Once one has, and no other is in flight, there is a placeholder
    // for each that the group lacks. Deleting one gives up on it.
    std::vector<Instance> placeholders;
  };
  [[nodiscard]] Shortfall shortfall_of(const Asg& group, const std::stop_token& stop);

 private:
  [[nodiscard]] Asg current(const Symbol& group, const std::stop_token& stop);
  Outcome write(const Symbol& group, const std::function<void()>& call, const std::function<bool(const Asg&)>& shows,
                const std::stop_token& stop);
  Outcome set_desired(const std::string& group, int capacity, const std::stop_token& stop);
  Outcome lower_desired(const Asg& group, int capacity, const std::stop_token& stop);
  // The group as it is now, and the instances that it will have once its launches in flight are done.
  [[nodiscard]] std::pair<Asg, int> with_launches(const std::string& group, const std::stop_token& stop);
  Time forgive_failures_before(const std::string& group, Time time);

  Api& api_;
  std::mutex mutex_;
  std::map<std::string, Time> failures_count_from_;
};

}  // namespace stepdown::aws
