#include "core/scaleup/siblings.hpp"

#include <algorithm>
#include <map>

namespace stepdown {
namespace {

const Symbol kTopologyZoneLabel = "topology.kubernetes.io/zone";
const Symbol kBetaZoneLabel = "failure-domain.beta.kubernetes.io/zone";
const Symbol kMachineTypeLabel = "node.kubernetes.io/instance-type";

bool names_node(const Symbol& value, const Node& node) {
  return !value.empty() && (value == node.name || value == node.labels.get(kHostnameLabel) ||
                            node.provider_id.ends_with("/" + value.str()));
}

bool has_label(const Node& node, const Labels::Entry& label) {
  const Symbol* value = node.labels.find(label.first);
  return value != nullptr && *value == label.second;
}

// Nothing if a sibling lacks the label.
std::optional<Symbol> shared_value(const Labels::Entry& label, const Node& model, std::span<const NodePtr> siblings) {
  const Symbol& key = label.first;
  const Symbol& value = label.second;
  if (!std::ranges::all_of(siblings, [&](const NodePtr& node) { return node->labels.contains(key); })) {
    return std::nullopt;
  }
  if (key == kTopologyZoneLabel || key == kBetaZoneLabel || key == kMachineTypeLabel) return value;
  if (names_node(value, model)) return kTemplateName;
  const bool agreed = std::ranges::all_of(siblings, [&](const NodePtr& node) { return has_label(*node, label); });
  return agreed || value == zone_of(model) ? value : kTemplateName;
}

}  // namespace

const Node& typical_sibling(std::span<const NodePtr> siblings) {
  // Machines of one type differ by a few pages of memory.
  const auto size_of = [](const NodePtr& node) {
    return std::pair{node->allocatable.cpu, node->allocatable.memory.to_units() >> 30};
  };
  std::map<std::pair<Quantity, std::int64_t>, int> counts;
  for (const NodePtr& node : siblings) ++counts[size_of(node)];
  return **std::ranges::max_element(
      siblings, {}, [&](const NodePtr& node) { return std::pair{counts.at(size_of(node)), size_of(node)}; });
}

Labels shared_labels(const Node& model, std::span<const NodePtr> siblings, const Node* described) {
  Labels labels;
  for (const Labels::Entry& label : model.labels) {
    if (const auto value = shared_value(label, model, siblings)) labels[label.first] = *value;
  }
  if (described == nullptr) return labels;
  // Where the nodes disagree, the provider's word settles it.
  const Node nearby = in_zone(*described, zone_of(model));
  for (const Labels::Entry& label : nearby.labels) {
    const bool open = !labels.contains(label.first) || labels.get(label.first) == kTemplateName;
    if (open && std::ranges::any_of(siblings, [&](const NodePtr& node) { return has_label(*node, label); })) {
      labels[label.first] = label.second;
    }
  }
  return labels;
}

void add_devices(Node& node, const Node& source) {
  for (const auto& [resource, amount] : source.allocatable.others) {
    if (amount <= node.allocatable.get(resource)) continue;
    node.allocatable.set(resource, amount);
    node.capacity.set(resource, std::max(amount, source.capacity.get(resource)));
  }
}

void add_labels(Node& node, const Node& source) {
  const Node nearby = in_zone(source, zone_of(node));
  for (const auto& [key, value] : nearby.labels) {
    if (!node.labels.contains(key) && key != kTemplateLabel && value != kTemplateName) node.labels[key] = value;
  }
}

Symbol zone_of(const Node& node) {
  return node.labels.get(node.labels.contains(kTopologyZoneLabel) ? kTopologyZoneLabel : kBetaZoneLabel);
}

Node in_zone(Node node, const Symbol& zone) {
  const Symbol present = zone_of(node);
  if (zone.empty() || present.empty()) return node;
  const Labels before = node.labels;
  for (const auto& [key, value] : before) {
    if (value == present && key.str().ends_with("zone")) node.labels[key] = zone;
  }
  return node;
}

}  // namespace stepdown
