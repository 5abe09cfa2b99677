#include "controller/writes.hpp"

#include "controller/node_calls.hpp"
#include "controller/run_calls.hpp"
#include "controller/runner_calls.hpp"
#include "core/model/overloaded.hpp"

namespace stepdown {

void write_to_cluster(const kube::Client& client, const ClusterWrite& write, const kube::Call& call) {
  match(
      write, [&](const Retaint& retaint) { edit_node(client, retaint_edit(retaint.node, retaint.changes), call); },
      [&](const DismissRunner& dismissal) { dismiss_runner(client, dismissal, call); },
      [&](const AdvertiseRoom& room) { advertise_room(client, room, call); },
      [&](const WriteOffer& offer) { write_offer(client, offer, call); },
      [&](const ProfileWrite& profile) { write_profile(client, profile, call); });
}

}  // namespace stepdown
