#include "core/scaleup/templates.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/cluster/marks.hpp"
#include "core/fit/node_rules.hpp"
#include "core/model/priority.hpp"

namespace stepdown {
namespace {

// Its DaemonSets' pods have arrived by then.
constexpr Duration kSettlingTime = 1min;

constexpr auto kConditionTaints = std::to_array<std::string_view>({
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/unreachable",
    "node.kubernetes.io/unschedulable",
    "node.kubernetes.io/memory-pressure",
    "node.kubernetes.io/disk-pressure",
    "node.kubernetes.io/pid-pressure",
    "node.kubernetes.io/network-unavailable",
    "node.cloudprovider.kubernetes.io/uninitialized",
    "node.cloudprovider.kubernetes.io/shutdown",
});

bool is_temporary(const Taint& taint, const ScaleUpPolicy& policy, const ClusterPolicy& cluster_policy) {
  return taint.key == kDeletionTaint || taint.key == kSoftTaint || taint.key == kRetiringTaint ||
         is_startup_taint(taint, cluster_policy) ||
         taint.key.str().starts_with("status-taint.cluster-autoscaler.kubernetes.io/") ||
         std::ranges::count(policy.status_taints, taint.key) > 0 ||
         std::ranges::count(kConditionTaints, taint.key.str()) > 0;
}

bool runs_on(const Pod& daemon, const Node& node) {
  const NodeRules& rules = *daemon.spec->node_rules;
  return has_labels(node, rules.node_selector) && tolerates_taints(rules.tolerations, node) &&
         NodeMatcher{rules.affinity}.matches(node);
}

bool of_one_set(const Pod& a, const Pod& b) {
  const auto& first = a.traits->controller;
  const auto& second = b.traits->controller;
  return a.ns == b.ns && first && second && first->kind == second->kind && first->name == second->name;
}

bool same_machine(const NodePtr& a, const NodePtr& b) {
  return !a || !b || (a->capacity == b->capacity && a->labels == b->labels && a->taints == b->taints);
}

}  // namespace

TemplateMaker::TemplateMaker(const Objects& objects, const Ledger& ledger, const ClusterState& cluster,
                             const ScaleUpPolicy& policy, const ClusterPolicy& cluster_policy, Time now)
    : ledger_(ledger), cluster_(cluster), policy_(policy), cluster_policy_(cluster_policy), now_(now) {
  for (const auto& workload : objects.workloads) {
    if (workload->daemon_pod) daemon_sets_.push_back(workload.get());
  }
  std::ranges::sort(daemon_sets_, {}, [](const Workload* set) { return std::tie(set->ns, set->name); });
}

NodePtr TemplateMaker::as_new(Node node) const {
  std::erase_if(node.taints, [&](const Taint& taint) { return is_temporary(taint, policy_, cluster_policy_); });
  node.cordoned = false;
  node.annotations = {};
  node.labels["cluster-autoscaler.kubernetes.io/template-node"] = "true";
  node.name = "template-node";
  node.labels[kHostnameLabel] = node.name;
  return std::make_shared<const Node>(std::move(node));
}

NodeTemplate TemplateMaker::with_daemons(NodeTemplate node_template, bool all) const {
  for (const Workload* set : daemon_sets_) {
    const PodPtr& daemon = set->daemon_pod;
    const auto is_its_pod = [&](const PodPtr& pod) { return of_one_set(*pod, *daemon); };
    if ((all || daemon->spec->priority >= kNodeCriticalPriority) &&
        std::ranges::none_of(node_template.daemons, is_its_pod) && runs_on(*daemon, *node_template.node)) {
      node_template.daemons.push_back(daemon);
    }
  }
  return node_template;
}

NodeTemplate TemplateMaker::of_node(const Node& node) const {
  NodeTemplate node_template{.node = as_new(node), .modelled_on = node.name};
  for (const Pod* pod : ledger_.pods_on(ledger_.find(node.name).value())) {
    if ((pod->traits->daemon || pod->traits->mirror) && !pod->terminating()) {
      node_template.daemons.push_back(std::make_shared<const Pod>(*pod));
    }
  }
  return node_template;
}

NodeTemplate TemplateMaker::of_template_node(const Node& template_node) const {
  NodeTemplate node_template{as_new(template_node)};
  if (cluster_.static_pods != Resources{}) {
    Pod pod{.ns = "kube-system", .name = "static-pods", .spec = Shared{PodSpec{cluster_.static_pods}}};
    node_template.daemons.push_back(std::make_shared<const Pod>(std::move(pod)));
  }
  return with_daemons(std::move(node_template), true);
}

std::optional<NodeTemplate> TemplateMaker::of_group(const GroupState& group, ScaleUpMemory& memory) const {
  const auto ready = [&](const NodePtr& node) {
    return cluster_.of(*node).readiness == Readiness::Ready && ledger_.present(ledger_.find(node->name).value());
  };
  const auto settled = [&](const NodePtr& node) {
    return ready(node) && !node->cordoned && now_ - node->ready_changed >= kSettlingTime;
  };
  const NodePtr& template_node = group.group->template_node;

  if (const auto model = std::ranges::find_if(group.nodes, settled); model != group.nodes.end()) {
    memory.templates[group.id()] = {of_node(**model), template_node, now_};
  }
  if (const auto known = memory.templates.find(group.id()); known != memory.templates.end()) {
    const RememberedTemplate& copy = known->second;
    if (now_ - copy.taken <= policy_.template_lifetime && same_machine(copy.template_node, template_node)) {
      return with_daemons(copy.node_template, policy_.force_daemons);
    }
    memory.templates.erase(known);
  }
  if (template_node) return of_template_node(*template_node);
  const auto model = std::ranges::find_if(group.nodes, ready);
  if (model == group.nodes.end()) return std::nullopt;
  // It may be so new that its DaemonSets' pods have not arrived.
  return with_daemons(of_node(**model), true);
}

}  // namespace stepdown
