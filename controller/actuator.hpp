#pragma once

#include <functional>
#include <stop_token>

#include "controller/inbox.hpp"
#include "controller/node_calls.hpp"
#include "controller/providers/api/provider.hpp"
#include "io/kube/client.hpp"
#include "io/os/task_queues.hpp"

namespace stepdown {

// Makes the Loop's calls in the background, for one term of leadership, and posts the replies. It decides nothing,
// and writes nothing once the term has ended.
class Actuator {
 public:
  // `provider` is null if we only steer.
  Actuator(const kube::Client& client, Provider* provider, Inbox& inbox, std::function<bool()> may_write);
  ~Actuator() { hurry(); }

  // Neither waits.
  void call(effect::Call call);
  void write(std::vector<ClusterWrite> writes);
  // Cancels every call from now on, but for the edits by which nodes are given back.
  void hurry() { hurry_.request_stop(); }

 private:
  [[nodiscard]] LoopReply reply_to(const LoopRequest& request, const std::stop_token& stop);

  const kube::Client& client_;
  Provider* provider_;
  Inbox& inbox_;
  std::function<bool()> may_write_;
  NodeReader nodes_{client_};
  std::stop_source hurry_;
  TaskQueues queues_;  // last, so that its tasks end before what they use
};

}  // namespace stepdown
