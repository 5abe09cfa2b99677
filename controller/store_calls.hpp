#pragma once

// The calls that store our own objects. Each throws an Error that says what failed.

#include "core/profiles/store.hpp"
#include "core/runs/offering.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

// If we lack a right that holding runs needs, it offers the rest and then throws a refusal.
void write_offer(const kube::Client& client, const WriteOffer& write, const kube::Call& call);

void delete_lease(const kube::Client& client, const Symbol& ns, std::string_view name, const kube::Call& call);

void write_profile(const kube::Client& client, const ProfileWrite& write, const kube::Call& call);

}  // namespace stepdown
