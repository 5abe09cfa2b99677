#include "controller/leftovers.hpp"

#include "controller/node_calls.hpp"
#include "controller/store_calls.hpp"
#include "core/cluster/marks.hpp"
#include "core/cluster/undo.hpp"
#include "core/model/backoff.hpp"
#include "io/codec/runs.hpp"
#include "io/edits/edits.hpp"
#include "io/edits/release_runs.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

// A controller that renews its offer for longer than this is not being replaced by us.
constexpr Duration kLongestRollout = 10min;
constexpr ExponentialBackoff kRetryPauses{1s, 5min};

struct Offers {
  bool one_is_at_home = false;
  Time last_renewed;
  Time last_lapses;
};

Offers list_offers(const kube::Client& client, const std::string& home, const kube::Call& call) {
  Offers offers;
  const auto note = [&](Json lease) {
    const Offer offer = decode_offer(lease);
    offers.one_is_at_home = offers.one_is_at_home || lease["metadata"]["namespace"].string() == home;
    offers.last_renewed = std::max(offers.last_renewed, offer.renewed);
    offers.last_lapses = std::max(offers.last_lapses, offer.renewed + offer.lasts);
  };
  client.list(kube::resources::kLeases.with_fields(fmt::format("metadata.name={}", kOfferLease)), note, call);
  return offers;
}

// One change that fails stops no other. Throws Error with the first fault.
void undo(const kube::Client& client, const Offers& offers, const std::stop_token& stop) {
  ReleasedRuns done = release_runs(client, [&] { return !stop.stop_requested(); }, {stop});
  std::size_t cleared = 0;
  const All<Node> nodes = list_nodes(client, {stop}).nodes;
  for (const NodePtr& node : nodes) {
    // Not every controller that scales renews an offer, and a node that one is draining must stay closed.
    if (!offers.one_is_at_home && node->find_taint(kDeletionTaint) != nullptr) continue;
    try {
      if (const auto edit = undoing_edit(*node); edit && edit_node(client, *edit, {stop})) ++cleared;
    } catch (const Error& error) {
      done.faults.emplace_back(error.what());
    }
  }
  if (cleared + done.nodes + done.pods > 0) {
    log::info("undid what an earlier controller left; nodes cleared: {}, nodes opened: {}, gates lifted: {}", cleared,
              done.nodes, done.pods);
  }
  if (!done.faults.empty()) throw Error("{}", done.faults.front());
}

}  // namespace

void undo_leftovers(const kube::Client& client, const LeftoverSearch& search, const std::stop_token& stop) {
  const Time began = wall_now();
  bool is_wanted = search.has_seen_marks;
  int failures = 0;
  do {
    try {
      const Offers offers = list_offers(client, search.home, {stop});
      is_wanted = is_wanted || offers.one_is_at_home;
      if (!is_wanted || offers.last_renewed > began + kLongestRollout) return;
      if (wall_now() < offers.last_lapses + kTimeForAdmissions) continue;
      undo(client, offers, stop);
      if (offers.one_is_at_home) delete_lease(client, search.home, kOfferLease, {stop});
      return;
    } catch (const Error& error) {
      if (stop.stop_requested() || (!is_wanted && is_refusal(error))) return;
      if (failures++ == 0 && is_wanted)
        log::warn("an earlier controller's taints or gates may be left; run `stepdown untaint`: {}", error.what());
    }
  } while (sleep_for(stop, std::max(search.interval, failures == 0 ? 0s : kRetryPauses.doubled(failures))));
}

}  // namespace stepdown
