#pragma once

// The removal of one node, as a state machine that names the next call and leaves it to the caller.
//
//   mark ─▶ wait ─▶ look ⇄ evict ─▶ look again ─▶ delete        and from any of them: unmark

#include <set>
#include <string>
#include <variant>
#include <vector>

#include "core/cluster/group.hpp"
#include "core/model/objects.hpp"
#include "core/scaledown/policy.hpp"

namespace stepdown {

// A node to remove, and the only pods that its removal may cost.
struct RemovalOrder {
  Symbol node;
  std::string node_uid;
  DeleteInstance deletion;
  std::set<std::string> evictions;    // uids
  std::set<std::string> lost_builds;  // uids
  bool unready = false;
  bool resumed = false;  // the node bears the marks of a removal that no one is carrying out

  [[nodiscard]] bool empty() const { return evictions.empty(); }
};

enum class RemovalEnd : std::uint8_t {
  Removed,
  Aborted,  // the node turned out to be needed
  FailedToMark,
  FailedToEvict,
  FailedToDelete,
  InDoubt,  // the cloud may be deleting it, so the marks stay
};

[[nodiscard]] std::string_view name_of(RemovalEnd end);

struct RemovalResult {
  RemovalEnd end = RemovalEnd::Removed;
  std::string why;
  std::optional<Outcome> outcome;  // the provider's answer, if it was asked
  All<Pod> lost_builds;
};

struct Eviction {
  PodPtr pod;
  Duration grace;
};

namespace step {
struct TaintAndCordon {};  // add the deletion taint and the cordon
struct Recheck {           // read the node and its pods from the API server, not from a cache
  Duration after{};
};
struct Evict {
  std::vector<Eviction> evictions;
};
struct Delete {};
struct Untaint {};
struct End {
  RemovalResult result;
};
}  // namespace step

using RemovalStep =
    std::variant<step::TaintAndCordon, step::Recheck, step::Evict, step::Delete, step::Untaint, step::End>;

// Why a call failed, or nothing if it did not.
using Fault = std::optional<std::string>;

class Removal {
 public:
  Removal(RemovalOrder order, RemovalPolicy policy, std::int32_t expendable_cutoff, Time now);

  [[nodiscard]] const RemovalOrder& order() const { return order_; }
  [[nodiscard]] RemovalStep first_step() const;

  // Each takes the answer to one step, and gives the next.
  [[nodiscard]] RemovalStep marked(const Fault& fault);
  // `node` is null if it is gone.
  [[nodiscard]] RemovalStep looked(const Node* node, const All<Pod>& pods, Time now);
  [[nodiscard]] RemovalStep could_not_look(const std::string& fault, Time now);
  // Takes the first refusal, if there was one.
  [[nodiscard]] RemovalStep evicted(const Fault& fault);
  [[nodiscard]] RemovalStep deleted(const Outcome& outcome);
  [[nodiscard]] RemovalStep unmarked();
  // In place of any step but Unmark and End.
  [[nodiscard]] RemovalStep call_off(std::string why);

 private:
  [[nodiscard]] RemovalStep undo(RemovalEnd end, std::string why);
  [[nodiscard]] Fault objection(const Node& node, const All<Pod>& pods, Time now) const;
  [[nodiscard]] std::optional<RemovalStep> drain(const Node& node, const All<Pod>& pods, Time now);
  [[nodiscard]] std::optional<RemovalStep> evict_daemons(const All<Pod>& pods);
  [[nodiscard]] std::size_t band_of(const Pod& pod) const;
  [[nodiscard]] Eviction eviction_of(const PodPtr& pod) const;

  RemovalOrder order_;
  RemovalPolicy policy_;
  std::int32_t expendable_cutoff_;

  Time last_look_;
  std::optional<std::size_t> band_;
  Time band_began_;
  Fault refusal_;
  bool daemons_evicted_ = false;
  std::optional<Time> drained_at_;
  RemovalResult result_;
};

}  // namespace stepdown
