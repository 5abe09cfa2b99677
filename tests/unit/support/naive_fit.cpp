#include "tests/unit/support/naive_fit.hpp"

#include <algorithm>
#include <set>

namespace stepdown {
namespace {

using std::ranges::all_of;
using std::ranges::any_of;

template <class T>
const T* named(const All<T>& all, const Symbol& name) {
  for (const auto& each : all) {
    if (each->name == name) return each.get();
  }
  return nullptr;
}

const Claim* claim_of(const Objects& objects, const Pod& pod, const ClaimRef& reference) {
  for (const auto& claim : objects.claims) {
    if (claim->ns == pod.ns && claim->name == reference.name) return claim.get();
  }
  return nullptr;
}

bool matches(const std::optional<NodeAffinity>& affinity, const Node& node) {
  return !affinity || any_of(*affinity, [&](const NodeSelectorTerm& term) {
    return term != NodeSelectorTerm{} && term.labels.matches(node.labels) &&
           term.fields.matches({{"metadata.name", node.name}});
  });
}

bool selects_node(const Pod& pod, const Node& node) {
  const NodeRules& rules = *pod.spec->node_rules;
  return Selector::equal_to(rules.node_selector).matches(node.labels) && matches(rules.affinity, node);
}

bool tolerates(const Pod& pod, const std::vector<Taint>& taints) {
  return all_of(taints, [&](const Taint& taint) {
    return taint.effect == Effect::PreferNoSchedule ||
           any_of(pod.spec->node_rules->tolerations, [&](const Toleration& each) { return each.tolerates(taint); });
  });
}

bool has_room(const Pod& pod, const Node& node, const std::vector<const Pod*>& others) {
  for (const auto& [resource, asked] : pod.spec->request.list()) {
    Quantity total = asked;
    for (const Pod* other : others) total += other->spec->request.get(resource);
    if (total > node.allocatable.get(resource)) return false;
  }
  return true;
}

bool share_a_port(const Pod& one, const Pod& other) {
  for (const HostPort& a : one.spec->host_ports) {
    for (const HostPort& b : other.spec->host_ports) {
      if (a.port == b.port && a.protocol == b.protocol && (a.ip == b.ip || a.ip.empty() || b.ip.empty())) return true;
    }
  }
  return false;
}

bool same_domain(const Node& a, const Node& b, const Symbol& key) {
  return a.labels.contains(key) && b.labels.contains(key) && a.labels.get(key) == b.labels.get(key);
}

}  // namespace

NaiveCluster::NaiveCluster(const Objects& objects) : objects_(&objects) {
  for (const NodePtr& node : objects.nodes) add_node(node);
  for (const PodPtr& pod : objects.pods) {
    if (has(pod->node) && !pod->finished()) place(*pod, pod->node);
  }
}

void NaiveCluster::lift(const Pod& pod, const Symbol& node) {
  std::vector<const Pod*>& pods = hosts_.at(node).pods;
  pods.erase(std::ranges::find(pods, &pod));
}

bool NaiveCluster::fits(const Pod& pod, const Symbol& name) const {
  if (!has(name)) return false;
  const Host& host = hosts_.at(name);
  const Node& node = *host.node;
  return (!node.cordoned || tolerates(pod, {{"node.kubernetes.io/unschedulable"}})) && tolerates(pod, node.taints) &&
         selects_node(pod, node) && has_room(pod, node, host.pods) &&
         std::ranges::none_of(host.pods, [&](const Pod* other) { return share_a_port(pod, *other); }) &&
         affinity_holds(pod, node) && anti_affinity_holds(pod, node) &&
         all_of(pod.spec->spread, [&](const SpreadConstraint& each) { return spread_holds(pod, node, each); }) &&
         all_of(pod.spec->claims, [&](const ClaimRef& each) { return claim_is_usable(pod, node, each); }) &&
         can_attach(pod, host);
}

bool NaiveCluster::selects(const PodAffinityTerm& term, const Pod& pod) const {
  if (!term.selector || !term.selector->matches(*pod.labels)) return false;
  return std::ranges::count(term.namespaces, pod.ns) > 0 ||
         (term.namespace_selector && term.namespace_selector->matches(named(objects_->namespaces, pod.ns)->labels));
}

bool NaiveCluster::affinity_holds(const Pod& pod, const Node& node) const {
  const auto& terms = pod.spec->affinity;
  const auto attracts = [&](const Pod* other) {
    return all_of(terms, [&](const PodAffinityTerm& term) { return selects(term, *other); });
  };
  bool all_met = true;
  bool any_anywhere = false;
  for (const PodAffinityTerm& term : terms) {
    if (!node.labels.contains(term.topology_key)) return false;
    bool met = false;
    for (const auto& [name, host] : hosts_) {
      if (!host.node->labels.contains(term.topology_key) || !any_of(host.pods, attracts)) continue;
      any_anywhere = true;
      met = met || same_domain(node, *host.node, term.topology_key);
    }
    all_met = all_met && met;
  }
  return all_met || (!any_anywhere && attracts(&pod));
}

bool NaiveCluster::anti_affinity_holds(const Pod& pod, const Node& node) const {
  for (const auto& [name, host] : hosts_) {
    const auto repels = [&, &there = *host.node](const Pod& holder, const Pod& target) {
      return any_of(holder.spec->anti_affinity, [&](const PodAffinityTerm& term) {
        return same_domain(node, there, term.topology_key) && selects(term, target);
      });
    };
    if (any_of(host.pods, [&](const Pod* other) { return repels(pod, *other) || repels(*other, pod); })) return false;
  }
  return true;
}

bool NaiveCluster::spread_holds(const Pod& pod, const Node& node, const SpreadConstraint& constraint) const {
  const Symbol& key = constraint.topology_key;
  if (!node.labels.contains(key)) return false;
  const auto matched = [&](const Pod& each) {
    return constraint.selector && constraint.selector->matches(*each.labels);
  };
  std::map<Symbol, int> counts;
  for (const auto& [name, host] : hosts_) {
    const Node& other = *host.node;
    if (!all_of(pod.spec->spread, [&](const SpreadConstraint& c) { return other.labels.contains(c.topology_key); }) ||
        (constraint.honors_node_affinity && !selects_node(pod, other)) ||
        (constraint.honors_taints && !tolerates(pod, other.taints))) {
      continue;
    }
    int& count = counts[other.labels.get(key)];
    for (const Pod* each : host.pods) {
      if (each->ns == pod.ns && !each->terminating() && matched(*each) && constraint.selector != Selector{}) ++count;
    }
  }
  int least = 0;
  if (std::ssize(counts) >= constraint.min_domains) {
    least = std::ranges::min_element(counts, {}, [](const auto& domain) { return domain.second; })->second;
  }
  return counts[node.labels.get(key)] + (matched(pod) ? 1 : 0) - least <= constraint.max_skew;
}

bool NaiveCluster::claim_is_usable(const Pod& pod, const Node& node, const ClaimRef& reference) const {
  const Claim* claim = claim_of(*objects_, pod, reference);
  if (claim == nullptr) return false;
  const auto uses_it = [&](const Pod* other) {
    return other->ns == pod.ns && std::ranges::count(other->spec->claims, reference) > 0;
  };
  if (std::ranges::count(claim->shape.access_modes, Symbol{"ReadWriteOncePod"}) > 0 &&
      any_of(hosts_, [&](const auto& host) { return any_of(host.second.pods, uses_it); })) {
    return false;
  }
  if (const Volume* volume = named(objects_->volumes, claim->volume)) return matches(volume->affinity, node);
  const StorageClass& maker = *named(objects_->storage_classes, claim->shape.storage_class);
  return maker.binds_late && matches(maker.allowed_topologies, node);
}

// Every volume is of one driver.
bool NaiveCluster::can_attach(const Pod& pod, const Host& host) const {
  const CsiNode* csi = named(objects_->csi_nodes, host.node->name);
  if (csi == nullptr) return true;
  std::set<const Claim*> attached;
  const auto attach = [&](const Pod* user) {
    for (const ClaimRef& reference : user->spec->claims) attached.insert(claim_of(*objects_, *user, reference));
    attached.erase(nullptr);
  };
  std::ranges::for_each(host.pods, attach);
  const auto before = std::ssize(attached);
  attach(&pod);
  return std::ssize(attached) == before || std::ssize(attached) <= csi->attach_limits.begin()->second;
}

}  // namespace stepdown
