#include "core/scaleup/pod_group.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "core/model/hash.hpp"

namespace stepdown {
namespace {

struct EquivalenceKey {
  Origin origin = Origin::Pending;
  Shared<PodSpec> spec;
  std::vector<VolumeShape> new_volumes;  // in place of the claims that `spec` leaves out
  Symbol ns;
  Labels labels;
  bool buys_nodes = false;
  bool tries_present_nodes = false;
  bool operator==(const EquivalenceKey&) const = default;
};

// The labels that can decide where a pod fits. Most of a build's are its own, and no selector reads them.
std::unordered_set<Symbol> labels_selected_on(const Objects& objects) {
  std::unordered_set<Symbol> keys;
  const auto note_keys = [&](const auto& terms) {
    for (const auto& term : terms) {
      if (!term.selector) continue;
      for (const Requirement& requirement : term.selector->requirements) keys.insert(requirement.key);
    }
  };
  const auto note = [&](const PodSpec& spec) {
    note_keys(spec.affinity);
    note_keys(spec.anti_affinity);
    note_keys(spec.spread);
  };
  for (const PodPtr& pod : objects.pods) note(*pod->spec);
  for (const auto& workload : objects.workloads) {
    if (workload->daemon_pod) note(*workload->daemon_pod->spec);
  }
  return keys;
}

// A build's workspace has its own name, which decides nothing unless another pod uses it too.
void abstract_claims(EquivalenceKey& key, const Pod& pod, const Storage& storage,
                     const std::unordered_map<Symbol, int>& users) {
  if (pod.spec->claims.empty()) return;
  PodSpec spec = *pod.spec;
  std::erase_if(spec.claims, [&](const ClaimRef& claim) {
    const VolumeShape* shape = users.at(claim.name) == 1 ? storage.shape_if_new(pod, claim) : nullptr;
    if (shape != nullptr) key.new_volumes.push_back(*shape);
    return shape != nullptr;
  });
  key.spec = Shared{std::move(spec)};
}

bool buys_nodes(const Need& need, const ScaleUpPolicy& policy, Time now) {
  const Pod& pod = *need.pod;
  if (pod.traits->daemon) return false;
  if (!is_waiting_pod(need.origin)) return true;  // no scheduler has been asked about these
  // A gang's scheduler may say nothing of the members that it has not come to.
  constexpr Duration kTimeToPlaceGang = 5s;
  const bool gang_waits = !pod.traits->gang.empty() && now - pod.created >= kTimeToPlaceGang;
  const bool given_up_on = need.origin == Origin::Held || gang_waits || pod.scheduling == Scheduling::Unschedulable ||
                           std::ranges::count(policy.bypassed_schedulers, pod.spec->scheduler) > 0;
  // With no delay, a pod from a server whose clock is ahead of ours is old enough too.
  const Duration delay = std::max(policy.new_pod_delay, pod.traits->scale_up_delay);
  return given_up_on && (delay <= 0s || now - pod.created > delay);
}

}  // namespace

std::vector<PodGroup> sort_into_pod_groups(Needs needs, const Objects& objects, const Storage& storage,
                                           const Resources& typical_node, const ScaleUpPolicy& policy, Time now) {
  if (needs.empty()) return {};
  std::ranges::stable_sort(needs, {}, [](const Need& need) { return need.pod->created; });
  const std::unordered_set<Symbol> selected = labels_selected_on(objects);
  std::unordered_map<Symbol, int> claim_users;
  for (const Need& need : needs) {
    for (const ClaimRef& claim : need.pod->spec->claims) ++claim_users[claim.name];
  }
  std::vector<PodGroup> pod_groups;
  std::unordered_map<EquivalenceKey, std::size_t, Hash> places;
  for (const Need& need : needs) {
    const Pod* pod = need.pod;
    EquivalenceKey equivalence{
        .origin = need.origin,
        .spec = pod->spec,
        .ns = pod->ns,
        .buys_nodes = buys_nodes(need, policy, now),
        .tries_present_nodes = policy.verify_pods || pod->scheduling != Scheduling::Unschedulable};
    for (const auto& [key, value] : *pod->labels) {
      if (selected.contains(key)) equivalence.labels[key] = value;
    }
    abstract_claims(equivalence, *pod, storage, claim_users);
    const auto [place, is_new] = places.try_emplace(equivalence, pod_groups.size());
    if (is_new) {
      pod_groups.push_back({.origin = need.origin,
                            .buys_nodes = equivalence.buys_nodes,
                            .tries_present_nodes = equivalence.tries_present_nodes});
    }
    pod_groups[place->second].pods.push_back(pod);
  }
  std::ranges::stable_sort(pod_groups, std::greater{}, [&](const PodGroup& pod_group) {
    const PodSpec& spec = *pod_group.sample().spec;
    return std::pair{spec.priority,
                     ratio(spec.request.cpu, typical_node.cpu) + ratio(spec.request.memory, typical_node.memory)};
  });
  return pod_groups;
}

}  // namespace stepdown
