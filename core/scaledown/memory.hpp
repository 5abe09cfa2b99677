#pragma once

// What scale-down remembers from one pass to the next. After a restart the taints give back the timers and the
// removals under way; the rest may be lost safely.

#include <map>
#include <unordered_map>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/scaledown/hidden_work.hpp"
#include "core/scaledown/lingering.hpp"
#include "core/scaledown/relocator.hpp"
#include "core/scaledown/removal.hpp"

namespace stepdown {

// A node that the last pass found unneeded or retiring.
struct SpareNode {
  std::string uid;
  Time since;
};

struct RemovalRecord {
  RemovalOrder order;
  Time began;
};

struct EndedRemoval {
  RemovalOrder order;
  RemovalResult result;
  Time ended;
};

// When each thing that starts a cooldown last happened.
struct Activity {
  std::optional<Time> added;
  std::optional<Time> deleted;
  std::optional<Time> failed;
};

struct ScaleDownMemory {
  std::optional<boost::unordered_flat_map<Symbol, SpareNode, Symbol::ByAddress>> spare;  // absent before the first pass
  Hints hints;
  std::map<Symbol, RemovalRecord> removals;  // under way, by subject
  std::vector<EndedRemoval> ended;           // lately, oldest first
  std::map<Symbol, Activity> activity;       // by group; the whole cluster's is under the empty name
  // Of the nodes that are marked as deleting: the latest time at which the provider may have been asked.
  std::map<Symbol, Time> deletion_requested;
  Lingering lingering;
  LocalWorkspaces workspaces;

  void restore_timers(const All<Node>& nodes, Duration ttl, Time now);
  [[nodiscard]] const SpareNode* find_spare(const Node& node) const;

  void added_nodes(const Symbol& group, Time now) { note(group, &Activity::added, now); }
  void removal_began(const RemovalOrder& order, Time now);
  void removal_ended(const Symbol& subject, const RemovalResult& result, Time now);
  void forget_old_results(Time now);
  void observe_deletion_marks(const All<Node>& nodes, Time now);

  // For a forced departure, which has no timer: after its last build, and after its last try at a removal.
  [[nodiscard]] Time earliest_removal(const Node& node, const ScaleDownPolicy& policy) const;

  // Until when the group's nodes may not be removed, if that is later than now.
  [[nodiscard]] std::optional<Time> cooldown(const Symbol& group, const ScaleDownPolicy& policy, Time now) const;

 private:
  void note(const Symbol& group, std::optional<Time> Activity::* what, Time now);
};

}  // namespace stepdown
