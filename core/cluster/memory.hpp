#pragma once

// What we remember about node groups from one pass to the next. A restart may lose all of it safely.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/cluster/group.hpp"
#include "core/cluster/node_history.hpp"
#include "core/cluster/policy.hpp"
#include "core/cluster/sickness.hpp"

namespace stepdown {

struct Backoff {
  ProviderFault fault;
  Time failed_at;
  Duration length{};

  [[nodiscard]] Time until() const { return failed_at + length; }
};

// A command that the provider's view does not show yet. Forgetting it would buy a node twice.
struct PendingCommand {
  CloudCommand command;
  std::optional<Time> answered;
  std::optional<ProviderFault> unknown_outcome;  // why we cannot tell whether it took effect
};

struct UnregisteredRecord {
  Time since;
  std::optional<Time> absent_at;  // the date of the last view without it, if we have seen one
  bool has_failed = false;        // and so has backed its group off, which it does once
};

struct GroupMemory {
  std::optional<Backoff> backoff;               // outlives its length, so that the next one is longer
  std::optional<Time> waiting_for_nodes_since;  // or since the last increase
  bool timed_out_waiting = false;
  bool grown = false;      // by us
  bool had_nodes = false;  // in this cluster
  std::optional<Time> empty_since;
  std::optional<Time> viewed_at;
  std::map<std::string, UnregisteredRecord> unregistered;  // by instance
  std::map<std::string, bool> was_ready;                   // by instance, of those that have had a Node
};

// A scale-up that came to nothing.
struct GroupFailure {
  Symbol group;
  ProviderFault fault;
};

struct ClusterMemory {
  std::vector<PendingCommand> pending_commands;  // oldest first
  std::map<Symbol, GroupMemory> groups;
  std::vector<GroupFailure> failures;  // not yet reported
  NodeHistory nodes;
  Sickness sickness;

  void ordered(const CloudCommand& command, Time now);
  void answered(const CloudCommand& command, const Outcome& outcome, const ClusterPolicy& policy, Time now);
  // Drops the commands that this view shows, or would show by now had they taken effect.
  void catch_up(const CloudView& view, const ClusterPolicy& policy, Time now);
  void back_off(const Symbol& group, const ProviderFault& fault, const ClusterPolicy& policy, Time now);

  // The group's target once our resizes are in.
  [[nodiscard]] int expected_target(const NodeGroup& group) const;
  [[nodiscard]] bool awaits(const CloudCommand& command) const;
  [[nodiscard]] bool creating_group() const;
  [[nodiscard]] bool backed_off(const Symbol& group, Time now) const;
};

}  // namespace stepdown
