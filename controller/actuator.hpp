#pragma once

#include <atomic>
#include <mutex>
#include <variant>
#include <vector>

#include "controller/options.hpp"
#include "io/kube/events.hpp"
#include "io/os/task_queues.hpp"

namespace stepdown {

namespace answer {
struct Cloud {
  CloudCommand command;
  Outcome outcome;
};
struct Removed {
  RemovalOrder order;
  RemovalResult result;
};
struct Evicted {
  kube::ObjectRef pod;
  Fault fault;
};
struct TaintFailed {
  std::string fault;
};
}  // namespace answer

using Answer = std::variant<answer::Cloud, answer::Removed, answer::Evicted, answer::TaintFailed>;

// Carries out plans in the background, for one term of leadership. It writes nothing once that has ended.
class Actuator {
 public:
  // `provider` is null if we only steer.
  Actuator(const kube::Client& client, Provider* provider, const Policy& policy, std::function<bool()> may_write);

  // Does not wait.
  void carry_out(const Plan& plan);
  // What has come back since the last call, in order.
  [[nodiscard]] std::vector<Answer> take_answers();

 private:
  void send(const CloudCommand& command);
  void remove(const RemovalOrder& order);
  void retaint(const Retaint& retaint);
  void report(Answer answer);

  const kube::Client& client_;
  Provider* provider_;
  const Policy& policy_;
  std::function<bool()> may_write_;
  std::atomic<bool> called_off_ = false;
  std::mutex mutex_;
  std::vector<Answer> answers_;
  TaskQueues queues_;  // last, so that its tasks end before what they use
};

}  // namespace stepdown
