#pragma once

// The calls that look at a node past any cache, or drain it. Each throws an Error that says what failed.

#include <memory>
#include <mutex>

#include "core/loop/messages.hpp"
#include "io/kube/client.hpp"
#include "io/os/clock.hpp"

namespace stepdown {

// Reads nodes with their pods. The API server may scan every pod for one list, so reads that wait at the same time
// share one. None is answered by a list that began before it was asked for. Safe to use from any thread.
class NodeReader {
 public:
  // A list of every pod that outlasts `patience` is given up, as it would be too old to delete a node by.
  explicit NodeReader(const kube::Client& client, Duration patience = 7s) : client_(client), patience_(patience) {}

  [[nodiscard]] reply::NodeRead read(const Symbol& node, const kube::Call& call);
  // The reads whose list has yet to begin.
  [[nodiscard]] std::size_t waiting() const;

 private:
  struct Listing;
  struct Batch;

  [[nodiscard]] std::shared_ptr<const Batch> join_batch(const Symbol& node, const kube::Call& call);
  [[nodiscard]] Listing list_for(const Batch& batch, const kube::Call& call);

  const kube::Client& client_;
  const Duration patience_;
  mutable std::mutex next_mutex_;
  std::shared_ptr<Batch> next_;  // the batch that can still be joined
  std::mutex listing_mutex_;
  Steady::time_point too_many_pods_until_;
};

[[nodiscard]] reply::NodeRead read_node_and_pods(const kube::Client& client, const Symbol& node,
                                                 const kube::Call& call);
[[nodiscard]] reply::NodesListed list_nodes(const kube::Client& client, const kube::Call& call);

// Through the eviction API, which keeps disruption budgets. A pod that is gone counts as evicted.
void evict(const kube::Client& client, const Eviction& eviction, const kube::Call& call);

}  // namespace stepdown
