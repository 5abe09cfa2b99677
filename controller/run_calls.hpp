#pragma once

// The calls for room for runs, and for profiles. Each throws an Error that says what failed.

#include <cstddef>

#include "core/profiles/store.hpp"
#include "core/runs/advertising.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

void advertise_room(const kube::Client& client, const AdvertiseRoom& write, const kube::Call& call);
void write_offer(const kube::Client& client, const WriteOffer& write, const kube::Call& call);
void write_profile(const kube::Client& client, const ProfileWrite& write, const kube::Call& call);

// For when no controller runs. Withdraws the offer, and takes the resources off the nodes. If anchors that have booked
// still wait, it gives the nodes unlimited room instead, and returns how many wait.
std::size_t end_booking(const kube::Client& client, const All<Node>& nodes);

}  // namespace stepdown
