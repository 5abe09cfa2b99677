#include "core/scaleup/balance.hpp"

#include <algorithm>
#include <array>

namespace stepdown {
namespace {

// These name a machine, its place, its group or how it is paid for, and say nothing of what it can do.
const auto kIgnoredLabels = std::to_array<Symbol>({
    "kubernetes.io/hostname",
    "topology.kubernetes.io/zone",
    "topology.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region",
    "beta.kubernetes.io/fluentd-ds-ready",
    "kops.k8s.io/instancegroup",
    "alpha.eksctl.io/instance-id",
    "alpha.eksctl.io/nodegroup-name",
    "eks.amazonaws.com/nodegroup",
    "k8s.amazonaws.com/eniConfig",
    "lifecycle",
    "topology.ebs.csi.aws.com/zone",
    "topology.k8s.aws/zone-id",
    "topology.gke.io/zone",
    "topology.disk.csi.azure.com/zone",
    "stepdown.dev/simulated-group",
});

bool within(Quantity a, Quantity b, double tolerance) {
  const auto [smaller, larger] = std::minmax(a, b);
  return a == b || (larger - smaller).to_double() <= larger.to_double() * tolerance;
}

bool within(const Resources& a, const Resources& b, double tolerance) {
  return std::ranges::all_of((a - b).list(), [&](const ResourceList::Entry& difference) {
    return within(a.get(difference.first), b.get(difference.first), tolerance);
  });
}

Resources without_memory(Resources resources) {
  resources.memory = {};
  return resources;
}

Labels distinguishing_labels(const Node& node, const BalancePolicy& policy) {
  Labels labels = node.labels;
  for (const Symbol& key : kIgnoredLabels) labels.erase(key);
  for (const Symbol& key : policy.ignored_labels) labels.erase(key);
  return labels;
}

}  // namespace

bool are_similar(const NodeTemplate& a, const NodeTemplate& b, const BalancePolicy& policy) {
  const Node& first = *a.node;
  const Node& second = *b.node;
  if (!policy.only_labels.empty()) {
    return std::ranges::all_of(policy.only_labels, [&](const Symbol& key) {
      return first.labels.contains(key) && second.labels.contains(key) &&
             first.labels.get(key) == second.labels.get(key);
    });
  }
  return without_memory(first.capacity) == without_memory(second.capacity) &&
         within(first.capacity.memory, second.capacity.memory, policy.memory_ratio) &&
         within(first.allocatable, second.allocatable, policy.allocatable_ratio) &&
         within(a.free_room(), b.free_room(), policy.free_ratio) &&
         distinguishing_labels(first, policy) == distinguishing_labels(second, policy);
}

void find_similar_groups(std::span<Candidate> groups, const BalancePolicy& policy) {
  const auto takes_part = [](const Candidate& group) { return !group.suited.empty() && !group.to_create; };
  for (Candidate& group : groups) {
    for (Candidate& other : groups) {
      if (&other != &group && takes_part(group) && takes_part(other) && (group.has_failed || !other.has_failed) &&
          are_similar(group.node_template.value(), other.node_template.value(), policy)) {
        group.similar.push_back(&other);
      }
    }
  }
}

}  // namespace stepdown
