#pragma once

#include "core/scaledown/forced_departures.hpp"
#include "core/scaledown/minimums.hpp"
#include "core/scaleup/plan.hpp"

namespace stepdown {

// Judges a node whose forced departure is under way. Its pods need no search for room: scale-up has answered for each.
struct ForcedVerdicts {
  const NodeAssessor& assessor;
  const ScaleUpPlan& scale_up;
  const Ledger& ledger;
  Minimums& minimums;

  // Fills in all of `judged` but its node and its group. `not_before` is the earliest time for its removal.
  void judge(const ForcedDeparture& due, Time not_before, NodeVerdict& judged) const;

 private:
  [[nodiscard]] const Pod* note_answers(const ForcedDeparture& due, NodeVerdict& judged) const;
  [[nodiscard]] const Pod* pinned_pod_waiting_for(NodeId node) const;
  [[nodiscard]] std::optional<UnremovableReason> reason_to_wait(const ForcedDeparture& due, const Pod* unplaced,
                                                                NodeVerdict& judged) const;
};

}  // namespace stepdown
