#include "core/runs/stranded.hpp"

#include <tuple>

#include "core/model/run_room.hpp"
#include "core/runs/booking.hpp"

namespace stepdown {
namespace {

// Each costs a look at every node. The rest have their turn once these are placed.
constexpr int kMaxStrandedPerPass = 20;

// The node with the most room for runs, of those that the anchor fits and that have at least `least`. One that is as
// large as the booking comes first: its other pods may end, while on a smaller one a task may never fit.
// Nothing if one of them will have all that it booked once its runs have ended.
std::optional<Symbol> roomiest_node(const Fitter& fitter, const Ledger& ledger, const RunRoom& room,
                                    const Compute& least, const Compute& booked) {
  std::optional<Symbol> best;
  std::tuple<bool, Quantity, Quantity> best_merit;
  for (NodeId id = 0; id < ledger.size(); ++id) {
    if (!fitter.fits(id)) continue;
    const Compute& for_runs = room.nodes.at(ledger.node(id).name).for_runs;
    if (booked.fits_in(for_runs)) return std::nullopt;
    if (!least.fits_in(for_runs)) continue;
    const std::tuple merit{booked.fits_in(Compute::of(ledger.node(id).allocatable)), for_runs.cpu, for_runs.memory};
    if (best && merit <= best_merit) continue;
    best = ledger.node(id).name;
    best_merit = merit;
  }
  return best;
}

}  // namespace

std::map<Symbol, Compute> room_for_stranded(const RunRoom& room, Ledger& ledger, Duration patience, Time now) {
  std::map<Symbol, Compute> floors;
  int searches = 0;
  for (const WaitingAnchor& waiting : room.waiting) {
    if (waiting.planned->scheduling != Scheduling::Unschedulable) continue;
    const PodPtr unbooked = with_booking(*waiting.planned, {});
    const Pod& anchor = *unbooked;
    const Fitter fitter = ledger.fitter(anchor);
    if (const auto pin = fitter.pinned(); pin && pin->cause == Pin::Cause::LocalVolume && !pin->nodes.empty()) {
      const Symbol& node = ledger.node(pin->nodes.front()).name;
      floors[node] = floors[node].at_least(room.nodes.at(node).booked) + waiting.booked;
      continue;
    }
    const Compute planned = run_room_in(waiting.planned->spec->request);
    const bool overdue = now - anchor.created > patience;
    if ((!overdue && planned == waiting.booked) || searches == kMaxStrandedPerPass) continue;
    ++searches;
    // It then gets the node once the runs there have ended.
    if (const auto node = roomiest_node(fitter, ledger, room, overdue ? Compute{} : planned, waiting.booked)) {
      floors[*node] = floors[*node].at_least(waiting.booked);
    }
  }
  return floors;
}

}  // namespace stepdown
