#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/fit/filter_failure.hpp"
#include "core/fit/node_id.hpp"
#include "core/fit/pin.hpp"
#include "core/model/objects.hpp"

namespace stepdown {

class DomainCounts;
class Storage;
struct LedgerState;

// kube-scheduler's filters for one pod. Valid until its ledger next changes.
// A pod that is on a node counts against itself, so lift it first. It asks for what its replacement would.
class Fitter {
 public:
  Fitter(Fitter&&) noexcept;
  Fitter& operator=(Fitter&&) noexcept;
  ~Fitter();

  // False for a node that has been removed.
  [[nodiscard]] bool fits(NodeId node) const;
  // The same, whatever room is left, and whatever we cannot model of the pod.
  [[nodiscard]] bool fits_given_room(NodeId node) const;

  // Every reason, where the scheduler stops at its first. Empty if the pod fits. The node must be present.
  [[nodiscard]] std::vector<FilterFailure> why_not(NodeId node) const;
  // Whether the node is of a kind that the pod may use, whatever runs there: cordon, taints, selectors, total room.
  [[nodiscard]] bool suits(NodeId node) const;
  // A pinned pod fits no node outside its pin.
  [[nodiscard]] std::optional<Pin> pinned() const;

 private:
  friend class Ledger;
  struct Filters;

  Fitter(LedgerState& state, const Pod& pod);

  std::unique_ptr<const Filters> filters_;
};

// Which pod is on which node, as one pass imagines it. Not for use by two threads at once.
// It points into the Objects and at the pods placed on it, which must outlive it or be rolled back first.
// No result depends on the order of the Objects' vectors.
class Ledger {
 public:
  enum class Mark : std::size_t {};

  // Bound, unfinished pods start on their nodes.
  explicit Ledger(const Objects& objects);
  explicit Ledger(Objects&&) = delete;
  Ledger(Ledger&&) noexcept;
  Ledger& operator=(Ledger&&) noexcept;
  ~Ledger();

  // Counts removed nodes too.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] const Node& node(NodeId node) const;
  [[nodiscard]] std::optional<NodeId> find(const Symbol& name) const;
  [[nodiscard]] bool present(NodeId node) const;
  // By namespace and name, then those placed since. Valid until the node next changes.
  [[nodiscard]] std::span<const Pod* const> pods_on(NodeId node) const;
  // The same pods, without the cost of sorting them. Valid until the node next changes, or pods_on() is called.
  [[nodiscard]] std::span<const Pod* const> unsorted_pods_on(NodeId node) const;
  // Only those placed since.
  [[nodiscard]] std::span<const Pod* const> pods_placed_on(NodeId node) const;
  // Allocatable less requests, so below zero on an overfull node.
  [[nodiscard]] const Resources& free(NodeId node) const;
  // Of all the pods that it has ever held.
  [[nodiscard]] std::int32_t lowest_priority() const;
  // What the pod would ask for if its workload made it again.
  [[nodiscard]] Resources replacement_request(const Pod& pod) const;
  [[nodiscard]] const Storage& storage() const;
  // Whether placing and lifting pods reads their labels, as it does once any pod has asked about its peers.
  [[nodiscard]] bool reads_labels() const;
  // The pods that it refuses to share a host with. Null if there is no such rule.
  [[nodiscard]] const DomainCounts* anti_affinity_counts(const Pod& pod);

  // Its name must be new, or a removed node's, which find() still gives.
  // It has the volume attach limits of the node named `modelled_on`.
  NodeId add_node(NodePtr node, const Symbol& modelled_on = {});
  // For pods that name a node group. It is not rolled back.
  void set_group(NodeId node, const Symbol& group);
  // Lifts the pods still on it. It keeps its id, and counts in no topology domain.
  void remove_node(NodeId node);
  // Neither checks fit. One Pod may be on several nodes, as a DaemonSet's is. A bound pod that is placed on another
  // node than its own takes its replacement's room.
  void place(const Pod& pod, NodeId node);
  void lift(const Pod& pod, NodeId node);

  // Marks nest, and one that is not needed can be dropped.
  [[nodiscard]] Mark mark();
  // Undoes every change since the mark. Nodes added since are forgotten, and their ids used again.
  void rollback(Mark mark);
  // Voids every mark, and so spares the memory that undoing needs.
  void commit();

  [[nodiscard]] Fitter fitter(const Pod& pod);
  // Whether the pod may preempt, and would fit once the node's pods of lower priority had gone.
  // Leaves the ledger as it was, and its Fitters valid.
  [[nodiscard]] bool fits_by_preempting(const Pod& pod, NodeId node);

 private:
  std::unique_ptr<LedgerState> state_;
};

}  // namespace stepdown
