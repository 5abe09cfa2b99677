#include "tests/unit/support/builders.hpp"

#include "core/engines/classify.hpp"

namespace stepdown {
namespace {

template <class T>
void append(All<T>& all, T object) {
  all.push_back(std::make_shared<const T>(std::move(object)));
}

}  // namespace

NodeBuilder::NodeBuilder(const Symbol& name)
    : node_{.name = name, .uid = "uid-" + name.str(), .provider_id = "test://" + name.str(), .ready = true} {
  cpu("4").memory("16Gi").has(kPods, "110").label(kHostnameLabel, name).aged(24h);
}

NodeBuilder& NodeBuilder::with(const std::function<void(Node&)>& change) {
  change(node_);
  return *this;
}

NodeBuilder& NodeBuilder::has(const Symbol& resource, std::string_view amount) {
  node_.capacity.set(resource, Quantity::parse(amount).value());
  node_.allocatable.set(resource, node_.capacity.get(resource));
  return *this;
}

NodeBuilder& NodeBuilder::label(const Symbol& key, const Symbol& value) {
  node_.labels[key] = value;
  return *this;
}

NodeBuilder& NodeBuilder::annotation(const Symbol& key, const Symbol& value) {
  node_.annotations[key] = value;
  return *this;
}

NodeBuilder& NodeBuilder::taint(std::string_view text) {
  node_.taints.push_back(Taint::parse(text));
  return *this;
}

NodeBuilder& NodeBuilder::cordoned() {
  node_.cordoned = true;
  return *this;
}

NodeBuilder& NodeBuilder::unready() {
  node_.ready = false;
  return taint("node.kubernetes.io/not-ready:NoSchedule");
}

NodeBuilder& NodeBuilder::aged(Duration age) {
  node_.created = node_.ready_changed = kNow - age;
  return *this;
}

NodeBuilder::operator NodePtr() const { return std::make_shared<const Node>(node_); }

PodBuilder::PodBuilder(const std::string& name)
    : pod_{.ns = "default", .name = name, .uid = "uid-" + name, .scheduling = Scheduling::Unschedulable} {
  asks(kPods, "1").owner("ReplicaSet", "app").aged(1h);
}

PodBuilder& PodBuilder::with(const std::function<void(Pod&)>& change) {
  change(pod_);
  return *this;
}

PodBuilder& PodBuilder::with(const std::function<void(PodSpec&)>& change) {
  change(spec_);
  return *this;
}

PodBuilder& PodBuilder::with(const std::function<void(PodTraits&)>& change) {
  change(traits_);
  return *this;
}

PodBuilder& PodBuilder::with(const std::function<void(AnchorTraits&)>& change) {
  change(anchor_);
  return *this;
}

PodBuilder& PodBuilder::with(const std::function<void(NodeRules&)>& change) {
  change(rules_);
  return *this;
}

PodBuilder& PodBuilder::with(const std::function<void(Work&)>& change) {
  work_changes_.push_back(change);
  return *this;
}

PodBuilder& PodBuilder::in(const Symbol& ns) {
  pod_.ns = ns;
  return *this;
}

PodBuilder& PodBuilder::on(const Symbol& node) {
  pod_.node = node;
  pod_.phase = Phase::Running;
  pod_.scheduling = Scheduling::Untried;
  return *this;
}

PodBuilder& PodBuilder::label(const Symbol& key, const Symbol& value) {
  labels_[key] = value;
  return *this;
}

PodBuilder& PodBuilder::annotation(const Symbol& key, const Symbol& value) {
  annotations_[key] = value;
  return *this;
}

PodBuilder& PodBuilder::owner(const Symbol& kind, const Symbol& name) {
  traits_.controller = Owner{kind, name, "uid-" + name.str()};
  return *this;
}

PodBuilder& PodBuilder::ownerless() {
  traits_.controller.reset();
  return *this;
}

PodBuilder& PodBuilder::aged(Duration age) {
  pod_.created = kNow - age;
  return *this;
}

PodBuilder& PodBuilder::asks(const Symbol& resource, std::string_view amount) {
  spec_.request.set(resource, Quantity::parse(amount).value());
  return *this;
}

PodBuilder& PodBuilder::priority(std::int32_t value) {
  spec_.priority = value;
  return *this;
}

PodBuilder& PodBuilder::selects(const Symbol& key, const Symbol& value) {
  rules_.node_selector[key] = value;
  return *this;
}

PodBuilder& PodBuilder::node_affinity(std::string_view selector) {
  if (!rules_.affinity) rules_.affinity.emplace();
  rules_.affinity->push_back({Selector::parse(selector)});
  return *this;
}

PodBuilder& PodBuilder::tolerates(const Symbol& key) {
  rules_.tolerations.push_back({key});
  return *this;
}

PodBuilder& PodBuilder::host_port(std::int32_t port, const Symbol& ip) {
  spec_.host_ports.push_back({ip, "TCP", port});
  return *this;
}

PodBuilder& PodBuilder::near(std::string_view selector, const Symbol& topology_key) {
  spec_.affinity.push_back({topology_key, Selector::parse(selector), {pod_.ns}});
  return *this;
}

PodBuilder& PodBuilder::avoids(std::string_view selector, const Symbol& topology_key) {
  spec_.anti_affinity.push_back({topology_key, Selector::parse(selector), {pod_.ns}});
  return *this;
}

PodBuilder& PodBuilder::spreads(std::string_view selector, const Symbol& topology_key, std::int32_t max_skew) {
  spec_.spread.push_back({topology_key, Selector::parse(selector), max_skew});
  return *this;
}

PodBuilder& PodBuilder::claim(const Symbol& name) {
  spec_.claims.push_back({name});
  return *this;
}

PodBuilder& PodBuilder::held() {
  pod_.has_run_gate = true;
  pod_.scheduling = Scheduling::Held;
  return *this;
}

PodBuilder& PodBuilder::states(std::string_view cpu) {
  anchor_.stated.cpu = Quantity::parse(cpu).value();
  return *this;
}

PodBuilder::operator PodPtr() const {
  PodSpec spec = spec_;
  spec.node_rules = Shared{rules_};
  Pod pod = pod_;
  pod.labels = Shared{labels_};
  pod.spec = Shared{std::move(spec)};
  PodTraits traits = traits_;
  traits.anchor = Shared{anchor_};
  pod.traits = Shared{std::move(traits)};

  const auto lookup = [](const Labels& map) {
    return [&map](std::string_view key) -> std::optional<std::string> {
      for (const auto& [name, value] : map) {
        if (name.str() == key) return value.str();
      }
      return std::nullopt;
    };
  };
  const Labels env;
  const Owner controller = traits_.controller.value_or(Owner{});
  auto [work, ties] = classify({.name = pod.name.str(),
                                .owner_kind = controller.kind.str(),
                                .owner_name = controller.name.str(),
                                .find_label = lookup(labels_),
                                .find_annotation = lookup(annotations_),
                                .find_env = lookup(env),
                                .affinity = spec_.affinity});
  for (const auto& change : work_changes_) change(work);
  pod.work = Shared{std::move(work)};
  if (pod.ties == Ties{}) pod.ties = std::move(ties);
  return std::make_shared<const Pod>(std::move(pod));
}

NodeBuilder a_node(const Symbol& name) { return NodeBuilder{name}; }
PodBuilder a_pod(const std::string& name) { return PodBuilder{name}; }

PodBuilder a_build(const std::string& name) {
  return a_pod(name).owner("TaskRun", name).with([](PodTraits& traits) { traits.runs_to_completion = true; });
}

PodBuilder a_daemon(const std::string& name, const Symbol& set) {
  return a_pod(name).owner("DaemonSet", set).tolerates().with([](PodTraits& traits) { traits.daemon = true; });
}

void add(Objects& objects, NodePtr node) { objects.nodes.push_back(std::move(node)); }
void add(Objects& objects, PodPtr pod) { objects.pods.push_back(std::move(pod)); }
void add(Objects& objects, Namespace ns) { append(objects.namespaces, std::move(ns)); }
void add(Objects& objects, DisruptionBudget budget) { append(objects.budgets, std::move(budget)); }
void add(Objects& objects, Workload workload) { append(objects.workloads, std::move(workload)); }
void add(Objects& objects, Claim claim) { append(objects.claims, std::move(claim)); }
void add(Objects& objects, Volume volume) { append(objects.volumes, std::move(volume)); }
void add(Objects& objects, StorageClass storage_class) { append(objects.storage_classes, std::move(storage_class)); }
void add(Objects& objects, CsiNode csi_node) { append(objects.csi_nodes, std::move(csi_node)); }
void add(Objects& objects, CsiDriver csi_driver) { append(objects.csi_drivers, std::move(csi_driver)); }
void add(Objects& objects, StorageCapacity capacity) { append(objects.storage_capacities, std::move(capacity)); }
void add(Objects& objects, LimitRange range) { append(objects.limit_ranges, std::move(range)); }
void add(Objects& objects, ResourceQuota quota) { append(objects.quotas, std::move(quota)); }
void add(Objects& objects, tekton::PipelineRun run) { append(objects.pipeline_runs, std::move(run)); }

}  // namespace stepdown
