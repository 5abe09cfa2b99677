#include "core/cluster/sickness.hpp"

#include "core/cluster/marks.hpp"
#include "core/cluster/state.hpp"

namespace stepdown {
namespace {

// If a sick node's successor is sick too, the fault lies in the group's image or follows its pods.
constexpr int kMaxGenerations = 2;

// A node that has no pod left to show its health, and that could not be removed, is tried again after two hours.
constexpr int kProvisionTimesToRetry = 8;

const Symbol kStartsNoPods = "it starts no pods, while other nodes do";

// Ten minutes by default, since pulling a large image looks like a fault for as long as it takes.
Duration time_to_recover(const ClusterPolicy& policy) { return policy.provision_time * 2 / 3; }

}  // namespace

std::map<Symbol, Sickness::Case> Sickness::find_symptoms(const All<Pod>& pods, const std::vector<const Node*>& nodes,
                                                         Time before, Time now) const {
  std::map<Symbol, std::vector<Symbol>> by_fault;
  for (const Node* node : nodes) {
    if (const auto fault = lasting_fault(*node, before)) by_fault[*fault].push_back(node->name);
  }
  std::map<Symbol, Case> found;
  for (const auto& [fault, names] : by_fault) {
    if (2 * names.size() > nodes.size()) continue;  // a new node would most likely have it too
    for (const Symbol& name : names) found[name] = {fmt::format("its condition {} shows a lasting fault", fault), now};
  }
  for (const Symbol& name : starts_.stalled_nodes(pods, before))
    found[name] = {kStartsNoPods, now, starts_.last_on(name)};
  return found;
}

bool Sickness::may_condemn(const Node& node, const Symbol& group, Time now) {
  Lineage& lineage = lineages_[group];

  if (node.created < lineage.last_found) return true;
  if (lineage.generations == kMaxGenerations) return false;
  lineage = {lineage.generations + 1, now};
  return true;
}

std::map<Symbol, Symbol> Sickness::diagnose(const Objects& objects, const ClusterState& cluster,
                                            const ClusterPolicy& policy, Time now) {
  std::vector<const Node*> nodes;
  for (const NodePtr& node : objects.nodes) {
    const Readiness readiness = cluster.of(*node).readiness;
    const bool is_up = node->ready && (readiness == Readiness::Ready || readiness == Readiness::Unready);
    if (is_up && cluster.manages(*node, policy)) nodes.push_back(node.get());
  }
  const bool reads_taints = !std::exchange(has_read_taints_, true);
  starts_.observe(objects, reads_taints || !cases_.empty() || !lineages_.empty(), time_to_recover(policy), now);
  const std::map<Symbol, Case> symptoms = find_symptoms(objects.pods, nodes, now - time_to_recover(policy), now);
  std::erase_if(lineages_, [&](const auto& entry) { return now - entry.second.last_found > policy.backoff_reset; });
  std::map<Symbol, Case> before = std::exchange(cases_, {});

  std::map<Symbol, Symbol> sick;
  for (const Node* node : nodes) {
    if (const auto since = reads_taints ? taint_time(*node, kSickTaint) : std::nullopt) {
      before[node->name] = {"it was found sick before this controller started", *since, starts_.last_on(node->name)};
    }
    const Symbol group = cluster.of(*node).group ? cluster.group_of(*node)->id() : Symbol{};
    const auto symptom = symptoms.find(node->name);
    const auto known = before.find(node->name);
    if (symptom != symptoms.end()) {
      if (known == before.end() && !may_condemn(*node, group, now)) continue;
      cases_.insert(*symptom);
    } else if (known != before.end() && known->second.last_start == starts_.last_on(node->name) &&
               now - known->second.since < kProvisionTimesToRetry * policy.provision_time) {
      cases_.insert(*known);
    } else {
      // A successor that works shows that the fault was only the sick node's own.
      const auto lineage = lineages_.find(group);
      const bool works = starts_.last_on(node->name) != Time{} && now - node->created > 2 * time_to_recover(policy);
      if (works && lineage != lineages_.end() && node->created >= lineage->second.last_found) lineages_.erase(lineage);
      continue;
    }
    sick.emplace(node->name, cases_.at(node->name).why);
  }
  return sick;
}

}  // namespace stepdown
