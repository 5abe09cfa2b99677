#include "simulation/manifests.hpp"

#include "core/engines/classify.hpp"

namespace stepdown::simulation {

Node plain_node(int cores) {
  const Resources room{.cpu = Quantity::units(cores),
                       .memory = Quantity::units(std::int64_t{4} * cores << 30),
                       .pods = Quantity::units(110),
                       .others = {{kDevice, Quantity::units(110)}}};
  return {.capacity = room, .allocatable = room, .ready = true};
}

Node make_node(const Symbol& name, const GroupSpec& group) {
  Node node = group.node;
  node.name = name;
  node.uid = name.str();
  node.labels[kHostnameLabel] = name;
  node.labels[kGroupLabel] = group.id;
  return node;
}

PodPtr make_pod(const PodManifest& manifest, Time now) {
  NodeRules rules;
  if (manifest.tolerates_everything) rules.tolerations.emplace_back();
  PodSpec spec{.request = manifest.request, .node_rules = Shared{std::move(rules)}, .priority = manifest.priority};
  spec.request.pods = Quantity::units(1);
  if (!manifest.same_node_as.empty()) {
    spec.affinity.push_back({kHostnameLabel, Selector::equal_to(manifest.same_node_as), {kNamespace}});
  }

  const auto find_label = [&](std::string_view key) -> std::optional<std::string> {
    const auto label = std::ranges::find(manifest.labels, key, [](const auto& entry) { return entry.first.str(); });
    return label != manifest.labels.end() ? std::optional{label->second.str()} : std::nullopt;
  };
  const auto find_nothing = [](std::string_view) { return std::optional<std::string>{}; };
  const auto find_env = [&](std::string_view) {
    return manifest.has_container_hooks ? std::optional<std::string>{"/k8s/index.js"} : std::nullopt;
  };
  auto [work, ties] = classify({.name = manifest.name,
                                .owner_kind = manifest.owner_kind.str(),
                                .owner_name = manifest.owner_name.str(),
                                .find_label = find_label,
                                .find_annotation = find_nothing,
                                .find_env = find_env,
                                .affinity = spec.affinity});

  Pod pod{.ns = kNamespace,
          .name = manifest.name,
          .uid = fmt::format("{}@{}", manifest.name, now.time_since_epoch().count()),
          .labels = Shared{manifest.labels}};
  pod.spec = Shared{std::move(spec)};
  pod.traits = Shared{PodTraits{.controller = Owner{manifest.owner_kind, manifest.owner_name, manifest.owner_name},
                                .runs_to_completion = manifest.runs_to_completion,
                                .anchor = Shared{AnchorTraits{manifest.stated}}}};
  pod.node = manifest.node;
  pod.work = Shared{std::move(work)};
  pod.ties = std::move(ties);
  pod.created = now;
  return std::make_shared<const Pod>(std::move(pod));
}

PodPtr make_placeholder(const CreatePlaceholder& creation, Time now) {
  Pod pod = *make_pod({.name = creation.name.str(),
                       .owner_kind = "PodTemplate",
                       .request = creation.shape->request,
                       .priority = std::numeric_limits<std::int32_t>::min()},
                      now);
  PodTraits traits = *pod.traits;
  traits.placeholder_shape = creation.shape->name;
  traits.safe_to_evict = SafeToEvict::Yes;
  pod.ns = creation.ns;
  pod.traits = Shared{std::move(traits)};
  return std::make_shared<const Pod>(std::move(pod));
}

void protect(Pod& pod, bool on) {
  PodTraits traits = *pod.traits;
  traits.protection = on ? Protection::On : Protection::Lifted;
  pod.traits = Shared{std::move(traits)};
}

std::string task_name(std::size_t index) { return fmt::format("task-{}", index); }

tekton::PipelineRun make_pipeline_run(const Symbol& name, const Arrival& arrival) {
  std::vector<std::size_t> stages;
  for (const Task& task : arrival.tasks) stages.push_back(task.after ? stages.at(*task.after) + 1 : 0);
  std::vector<std::size_t> order(stages.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return stages[index]; });

  tekton::PipelineSpec spec;
  for (const std::size_t index : order) {
    const Task& task = arrival.tasks[index];
    ResourceList requests{{kCpu, task.request.cpu}, {kMemory, task.request.memory}};
    if (arrival.needs_device) requests[kDevice] = Quantity::units(1);
    spec.tasks.push_back({.name = task_name(index),
                          .spec = Shared{tekton::TaskSpec{.steps = {{"run", {requests}}}}},
                          .stage = stages[index]});
    if (task.after) spec.tasks.back().after.push_back(std::ranges::find(order, *task.after) - order.begin());
  }
  return {.ns = kNamespace, .name = name, .spec = Shared{std::move(spec)}};
}

}  // namespace stepdown::simulation
