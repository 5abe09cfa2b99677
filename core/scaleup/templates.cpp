#include "core/scaleup/templates.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/cluster/marks.hpp"
#include "core/demand/hypothetical_pods.hpp"
#include "core/fit/node_rules.hpp"
#include "core/model/priority.hpp"
#include "core/scaleup/new_nodes.hpp"
#include "core/scaleup/siblings.hpp"

namespace stepdown {
namespace {

// Its DaemonSets' pods have arrived by then.
constexpr Duration kSettlingTime = 1min;
// The newest nodes say enough about their group.
constexpr std::size_t kMaxSiblings = 32;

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
         taint.key == kReplacingTaint || is_startup_taint(taint, cluster_policy) ||
         taint.key.str().starts_with("status-taint.cluster-autoscaler.kubernetes.io/") ||
         std::ranges::count(policy.status_taints, taint.key) > 0 ||
         std::ranges::count(kConditionTaints, taint.key.str()) > 0;
}

bool of_one_set(const Pod& a, const Pod& b) {
  const auto& first = a.traits->controller;
  const auto& second = b.traits->controller;
  return a.ns == b.ns && first && second && first->kind == second->kind && first->name == second->name;
}

bool has_taint(const Node* node, const Taint& taint) {
  return node != nullptr && node->find_taint(taint.key) != nullptr;
}

// A group's last node may have lacked a device only because its driver had failed. The next gets a chance to show it.
NodePtr with_missing_devices(const Node& remembered, Node described) {
  Node node = remembered;
  for (const auto& [resource, amount] : remembered.allocatable.others) {
    if (!amount.is_zero()) described.allocatable.set(resource, {});
  }
  add_devices(node, described);
  return std::make_shared<const Node>(std::move(node));
}

void keep_newest(std::vector<NodePtr>& nodes) {
  std::ranges::stable_sort(nodes, std::greater{}, &Node::created);
  nodes.resize(std::min(nodes.size(), kMaxSiblings));
}

}  // namespace

std::string description_of(const NodeGroup& group) {
  if (!group.template_node) return {};
  std::string text;
  for (const auto& [resource, amount] : group.template_node->capacity.list()) {
    text += fmt::format("{}={},", resource, amount.decimal());
  }
  for (const auto& [key, value] : group.template_node->labels) text += fmt::format("{}={},", key, value);
  for (const Taint& taint : group.template_node->taints) text += taint.str() + ",";
  return fmt::format("{:x}", std::hash<std::string>{}(text));
}

void forget_outdated(ScaleUpMemory& memory, const ClusterState& cluster, const ScaleUpPolicy& policy,
                     const ClusterPolicy& cluster_policy, Time now) {
  if (!cluster.has_provider) return;
  const auto changed = [&](const Symbol& id, const std::string& before) {
    const auto group = std::ranges::lower_bound(cluster.groups, id, {}, &GroupState::id);
    if (group == cluster.groups.end() || group->id() != id) return true;
    const std::string description = description_of(*group->group);
    return !before.empty() && !description.empty() && description != before;
  };
  std::erase_if(memory.templates, [&](const auto& entry) {
    const RememberedTemplate& known = entry.second;
    const Duration age = now - known.taken;
    return age > policy.template_lifetime || changed(entry.first, known.description) ||
           (known.has_doubtful_taint && age > cluster_policy.max_backoff);
  });
  std::erase_if(memory.unhelpful, [&](const auto& entry) {
    return now - entry.second.found > cluster_policy.backoff_reset || changed(entry.first, entry.second.description);
  });
}

TemplateMaker::TemplateMaker(const Objects& objects, const Ledger& ledger, const ClusterState& cluster,
                             const ScaleUpPolicy& policy, const ClusterPolicy& cluster_policy, Time now)
    : ledger_(ledger), cluster_(cluster), policy_(policy), cluster_policy_(cluster_policy), now_(now) {
  for (const auto& workload : objects.workloads) {
    if (!workload->daemon_pod) continue;
    const Pod& daemon = *workload->daemon_pod;
    daemons_.push_back(with_request(daemon, ledger.replacement_request(daemon)));  // with its namespace's defaults
  }
  std::ranges::sort(daemons_, {}, [](const PodPtr& pod) { return std::tie(pod->ns, pod->name); });
}

NodePtr TemplateMaker::as_new(Node node) const {
  std::erase_if(node.taints, [&](const Taint& taint) { return is_temporary(taint, policy_, cluster_policy_); });
  node.closed = false;
  node.cordoned = false;
  node.annotations = {};
  node.labels.erase(kRemovalLabel);
  node.labels[kTemplateLabel] = "true";
  node.name = kTemplateName;
  node.labels[kHostnameLabel] = node.name;
  return std::make_shared<const Node>(std::move(node));
}

NodeTemplate TemplateMaker::with_daemons(NodeTemplate node_template, bool all) const {
  for (const PodPtr& daemon : daemons_) {
    const auto is_its_pod = [&](const PodPtr& pod) { return of_one_set(*pod, *daemon); };
    if ((all || daemon->spec->priority >= kNodeCriticalPriority) &&
        std::ranges::none_of(node_template.daemons, is_its_pod) &&
        allows(*node_template.node, *daemon->spec->node_rules)) {
      node_template.daemons.push_back(daemon);
    }
  }
  return node_template;
}

NodeTemplate TemplateMaker::without_deleted_daemons(NodeTemplate node_template) const {
  std::erase_if(node_template.daemons, [&](const PodPtr& pod) {
    const std::optional<Owner>& owner = pod->traits->controller;
    return owner && owner->kind.str() == "DaemonSet" &&
           std::ranges::none_of(daemons_, [&](const PodPtr& daemon) { return of_one_set(*pod, *daemon); });
  });
  return node_template;
}

bool TemplateMaker::is_young(const Node& node, const ScaleUpMemory& memory) const {
  return now_ - memory.boots.at(node.name).came < cluster_policy_.startup_time;
}

NodeTemplate TemplateMaker::of_nodes(std::vector<NodePtr> nodes, const NodeGroup& group,
                                     const ScaleUpMemory& memory) const {
  // A young node may still be booting, and one that did not help may be broken. While there are only such nodes, they
  // take away no device or label that was expected, and add no taint.
  const auto unhelpful = memory.unhelpful.find(group.id);
  const auto young = [&](const NodePtr& node) { return is_young(*node, memory); };
  const auto in_doubt = [&](const NodePtr& node) {
    return young(node) || (unhelpful != memory.unhelpful.end() && node->created >= unhelpful->second.nodes_since);
  };
  const Node* described = group.template_node.get();
  const Node* expected = nullptr;
  if (std::ranges::all_of(nodes, in_doubt)) {
    const auto previous = memory.templates.find(group.id);
    const bool as_before = previous != memory.templates.end() && std::ranges::all_of(nodes, young);
    expected = as_before ? previous->second.node_template.node.get() : described;
  } else {
    std::erase_if(nodes, in_doubt);
  }
  keep_newest(nodes);

  const Node& model = typical_sibling(nodes);
  Node node = model;
  node.labels = shared_labels(model, nodes, described);
  for (const NodePtr& sibling : nodes) {
    if (sibling->capacity.cpu == model.capacity.cpu) add_devices(node, *sibling);  // the model's may be unhealthy
  }
  if (expected != nullptr) {
    add_devices(node, *expected);
    add_labels(node, *expected);
  }
  std::erase_if(node.taints, [&](const Taint& taint) {
    const auto has_it = [&](const NodePtr& each) { return has_taint(each.get(), taint); };
    const auto booted_with_it = [&](const NodePtr& each) {
      return std::ranges::count(memory.boots.at(each->name).taints, taint.key, &Taint::key) > 0;
    };
    if (has_taint(described, taint)) return !std::ranges::all_of(nodes, has_it);
    if (described != nullptr && group.describes_taints) return true;
    return (expected != nullptr && !has_taint(expected, taint)) || !std::ranges::all_of(nodes, booted_with_it);
  });
  NodeTemplate made = with_pods_of(as_new(std::move(node)), ledger_.find(model.name).value(), ledger_);
  std::erase_if(made.daemons, [&](const PodPtr& pod) {
    return pod->spec->priority < cluster_policy_.expendable_priority_cutoff;  // any pod may preempt it
  });
  return made;
}

NodeTemplate TemplateMaker::of_template_node(const Node& template_node) const {
  NodeTemplate node_template{as_new(template_node)};
  if (cluster_.static_pods != Resources{}) node_template.daemons.push_back(static_pods(cluster_.static_pods));
  return with_daemons(std::move(node_template), true);
}

bool TemplateMaker::has_doubtful_taint(const Node& learned, const GroupState& group,
                                       const ScaleUpMemory& memory) const {
  const Node* described = group.group->template_node.get();
  const RememberedTemplate* previous = find_in(memory.templates, group.id());
  const Node* trusted =
      previous != nullptr && !previous->has_doubtful_taint ? previous->node_template.node.get() : nullptr;
  // With no description there is nothing better to fall back on.
  return described != nullptr && std::ranges::any_of(learned.taints, [&](const Taint& taint) {
           const auto runs_a_pod_for_it = [&](const NodePtr& node) {
             return std::ranges::any_of(ledger_.pods_on(ledger_.find(node->name).value()), [&](const Pod* pod) {
               return !comes_with_node(*pod) &&
                      std::ranges::count(pod->spec->node_rules->tolerations, taint.key, &Toleration::key) > 0;
             });
           };
           return taint.effect != Effect::PreferNoSchedule && !has_taint(described, taint) &&
                  !has_taint(trusted, taint) && std::ranges::none_of(group.nodes, runs_a_pod_for_it);
         });
}

std::optional<NodeTemplate> TemplateMaker::of_group(const GroupState& group, ScaleUpMemory& memory) const {
  std::vector<NodePtr> ready;
  std::vector<NodePtr> settled;
  for (const NodePtr& node : group.nodes) {
    if (cluster_.of(*node).readiness != Readiness::Ready || !ledger_.present(ledger_.find(node->name).value()))
      continue;
    ready.push_back(node);
    if (!node->cordoned && now_ - node->ready_changed >= kSettlingTime) settled.push_back(node);
  }
  if (!settled.empty()) {
    const bool all_young = std::ranges::all_of(settled, [&](const NodePtr& node) { return is_young(*node, memory); });
    NodeTemplate learned = of_nodes(std::move(settled), *group.group, memory);
    const bool doubtful = has_doubtful_taint(*learned.node, group, memory);
    RememberedTemplate& known = memory.templates[group.id()];
    // Nodes that may still be booting do not confirm a doubtful taint, so they give it no more time.
    const Time taken = doubtful && known.has_doubtful_taint && all_young ? known.taken : now_;
    known = {learned, description_of(*group.group), taken, doubtful};
    return with_daemons(std::move(learned), policy_.force_daemons);
  }
  // In the cases below, no node shows which DaemonSets run in the group today.
  if (const auto known = memory.templates.find(group.id()); known != memory.templates.end()) {
    NodePtr& node = known->second.node_template.node;
    const bool is_time_to_retry = group.nodes.empty() && now_ - known->second.taken > cluster_policy_.backoff_reset;
    if (is_time_to_retry && group.group->template_node) node = with_missing_devices(*node, *group.group->template_node);
    return with_daemons(without_deleted_daemons(known->second.node_template), true);
  }
  if (group.group->template_node) return of_template_node(*group.group->template_node);
  if (ready.empty()) return std::nullopt;
  return with_daemons(of_nodes(std::move(ready), *group.group, memory), true);
}

}  // namespace stepdown
