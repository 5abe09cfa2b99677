#pragma once

#include "core/fit/ledger.hpp"
#include "core/model/notable_pods.hpp"
#include "core/profiles/store.hpp"
#include "core/runs/plan.hpp"
#include "core/scaleup/plan.hpp"

namespace stepdown {

// One look at the cluster: what each run books, where each held run goes, and which nodes are closed.
//
//   a held anchor ─▶ is there room for its run? ─yes─▶ close the node ─▶ look again ─▶ let the anchor in
//                                               └─no─▶ a Need
//
// The nodes that are being deleted have been removed from the ledger. Afterwards it is charged with the room that
// runs have booked, and with the pending pods that the plan answers for. The profiles gain what the runs have shown.
[[nodiscard]] RunsPlan plan_runs(const Objects& objects, const NotablePods& pods, Ledger& ledger,
                                 ProfileStore& profiles, RunsMemory& memory, const RunsPolicy& policy, Time now);

// Tells the next looks for which pods no node can be had. Returns whether that is news.
bool note_prospects(const RunsPlan& runs, const ScaleUpPlan& scale_up, RunsMemory& memory, const RunsPolicy& policy,
                    Time now);

}  // namespace stepdown
