#pragma once

// Release 0.2.0 had anchors request two extended resources, and had nodes advertise them. A request cannot be edited,
// and a kubelet refuses a pod that asks for more than its own, slightly older, copy of the Node has. So no node's
// figure is lowered while such a pod lives. One that is still pending is placed like any anchor, and its node is
// closed, given an unlimited figure, and left for a moment before the anchor is let in.

#include "core/runs/letting_in.hpp"

namespace stepdown {

inline constexpr std::string_view kOldOfferLease = "stepdown-run-room";

struct DeleteOldLease {
  Symbol ns;

  bool operator==(const DeleteOldLease&) const = default;
};

// Whether the node's kubelet would admit the anchor now. If not, the plan gains what it takes.
[[nodiscard]] bool prepare_for_old_anchor(const Pod& anchor, const Node& node, Usher& usher, RunsMemory& memory,
                                          RunsPlan& plan, Time now);

// For an old anchor that the scheduler is to place by itself, as in a pause.
void prepare_every_node(const All<Node>& nodes, const RunsMemory& memory, RunsPlan& plan, Time now);

struct MigrationEnd {
  std::vector<SetRunResources> nodes;
  std::optional<DeleteOldLease> lease;  // last, since the chart grants the right to the resources while it is there
};

// Takes the resources off the nodes, once no pod has requested them for as long as the old webhook could go on booking.
[[nodiscard]] MigrationEnd plan_migration_end(const Objects& objects, const Symbol& home_namespace, RunsMemory& memory,
                                              Duration scan_interval, Time now);

}  // namespace stepdown
