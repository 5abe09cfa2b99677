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
  PodSpec spec{.request = manifest.request, .node_rules = Shared{std::move(rules)}};
  spec.request.pods = Quantity::units(1);
  if (!manifest.same_node_as.empty()) {
    spec.affinity.push_back({kHostnameLabel, Selector::equal_to(manifest.same_node_as), {kNamespace}});
  }

  const auto find_label = [&](std::string_view key) -> std::optional<std::string> {
    const auto label = std::ranges::find(manifest.labels, key, [](const auto& entry) { return entry.first.str(); });
    return label != manifest.labels.end() ? std::optional{label->second.str()} : std::nullopt;
  };
  const auto find_nothing = [](std::string_view) { return std::optional<std::string>{}; };
  Work work = classify({.name = manifest.name,
                        .owner_kind = manifest.owner_kind.str(),
                        .owner_name = manifest.owner_name.str(),
                        .find_label = find_label,
                        .find_annotation = find_nothing,
                        .find_env = find_nothing,
                        .affinity = spec.affinity});

  Pod pod{.ns = kNamespace, .name = manifest.name, .uid = manifest.name, .labels = Shared{manifest.labels}};
  pod.spec = Shared{std::move(spec)};
  pod.traits = Shared{PodTraits{.controller = Owner{manifest.owner_kind, manifest.owner_name, manifest.owner_name},
                                .runs_to_completion = manifest.runs_to_completion}};
  pod.work = Shared{std::move(work)};
  pod.created = now;
  return std::make_shared<const Pod>(std::move(pod));
}

}  // namespace stepdown::simulation
