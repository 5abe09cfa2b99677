#include "core/runs/quota_books.hpp"

#include "core/fit/identity.hpp"
#include "core/sizing/quotas.hpp"

namespace stepdown {
namespace {

// A guess is no reason to keep a run from a quota.
Resources still_to_request(const Run& run) {
  const Booking& booking = run.booking();
  if (booking.is_guess() || !booking.more_to_come) return {};
  return max_of(booking.least - run.live().peak, {});
}

ResourceList room_for_followers(const ResourceQuota& quota, const Run& run) {
  // Tekton gives every task a deadline.
  return sizing::quota_room(quota, {.priority_class = run.anchor->traits->anchor->priority_class.str(),
                                    .has_deadline = run.anchor->work->engine == Engine::Tekton});
}

}  // namespace

QuotaBooks::QuotaBooks(const Objects& objects) : objects_(objects) {
  for (const auto& quota : objects.quotas) accounts_[quota->ns].push_back({quota.get()});
}

void QuotaBooks::charge(const Run& run) {
  std::vector<Account>* accounts = find_in(accounts_, run.anchor->ns);
  if (accounts == nullptr) return;
  busy_namespaces_.insert(run.anchor->ns);
  for (Account& account : *accounts) {
    if (!room_for_followers(*account.quota, run).empty()) account.charged += still_to_request(run);
  }
}

std::optional<std::string> QuotaBooks::shortage(const Run& run) const {
  const std::vector<Account>* accounts = find_in(accounts_, run.anchor->ns);
  if (accounts == nullptr || run.booking().is_guess()) return std::nullopt;
  const Resources own = still_to_request(run);
  for (const auto& [quota, charged] : *accounts) {
    for (const auto& [resource, left] : room_for_followers(*quota, run)) {
      // Followers that wait beside a held anchor take quota, which a run that has started may then lack.
      const bool matters = !own.get(resource).is_zero() || (!charged.get(resource).is_zero() && !run.followers.empty());
      if (matters && own.get(resource) + charged.get(resource) > left) {
        return fmt::format("the ResourceQuota {} has too little {} left for its run", quota->name, resource);
      }
    }
  }
  return std::nullopt;
}

bool QuotaBooks::waiting_helps(const Run& run) {
  const Symbol& ns = run.anchor->ns;
  for (const Account& account : accounts_[ns]) {
    ResourceQuota unused = *account.quota;
    unused.used = {};
    for (const auto& [resource, whole] : room_for_followers(unused, run)) {
      if (still_to_request(run).get(resource) > whole) return false;
    }
  }
  if (!std::exchange(has_counted_builds_, true)) {
    for (const PodPtr& pod : objects_.pods) {
      if (!pod->node.empty() && is_build(*pod)) busy_namespaces_.insert(pod->ns);
    }
  }
  return busy_namespaces_.contains(ns);
}

}  // namespace stepdown
