#include "controller/providers/aws/template_node.hpp"

#include <algorithm>

#include "controller/providers/common/syntax.hpp"
#include "core/machine/amazon.hpp"
#include "io/codec/fields.hpp"

namespace stepdown::aws {
namespace {

// The template tags of one kind, by the rest of their keys.
Tags template_tags(const Tags& tags, std::string_view kind) {
  const std::string prefix = fmt::format("k8s.io/cluster-autoscaler/node-template/{}/", kind);
  Tags found;
  for (const auto& [key, value] : tags) {
    if (key.starts_with(prefix)) found[key.substr(prefix.size())] = value;
  }
  return found;
}

ResourceList stated_resources(const Tags& tags) {
  ResourceList amounts;
  for (const auto& [resource, text] : template_tags(tags, "resources")) {
    const auto amount = Quantity::parse(text);
    if (!amount) throw Error("the tag for the resource {} is \"{}\", which is not a quantity", resource, text);
    amounts[resource] = *amount;
  }
  return amounts;
}

Labels stated_labels(const Tags& tags, Json node_group) {
  Labels labels = decode_labels(node_group["labels"]);
  if (node_group) {
    labels["eks.amazonaws.com/nodegroup"] = node_group["nodegroupName"].string();
    labels["eks.amazonaws.com/capacityType"] = node_group["capacityType"].string();
  }
  for (const auto& [key, value] : template_tags(tags, "label")) labels[key] = value;
  return labels;
}

std::vector<Taint> stated_taints(const Tags& tags, Json node_group) {
  std::vector<Taint> taints;
  for (const auto& [key, value] : template_tags(tags, "taint")) taints.push_back(Taint::parse(key + "=" + value));
  for (const Json entry : node_group["taints"].items()) {
    const std::string_view effect = entry["effect"].string();
    Taint taint{entry["key"].string(), entry["value"].string()};
    if (effect == "NO_EXECUTE") taint.effect = Effect::NoExecute;
    if (effect == "PREFER_NO_SCHEDULE") taint.effect = Effect::PreferNoSchedule;
    if (std::ranges::count(taints, taint) == 0) taints.push_back(taint);
  }
  return taints;
}

void lower_to(Resources& ours, const Resources& theirs) {
  for (const auto& [resource, amount] : ours.list()) ours.set(resource, std::min(amount, theirs.get(resource)));
}

}  // namespace

GroupOptions options_of(const Asg& group) {
  Tags options = template_tags(group.tags, "autoscaling-options");
  return parse_group_options([&](std::string_view name) { return options[std::string{name}]; });
}

NodePtr template_node_of(const Asg& group, const std::vector<MachineType>& types, std::int64_t disk_bytes,
                         Json node_group) {
  if (types.empty() || group.zones.empty()) throw Error("it names no instance type, or no zone");
  Tags tags = group.tags;
  for (const Json tag : node_group["tags"].members()) tags.emplace(tag.key(), tag.text());

  MachineSpec spec{.node_name = group.name + "-template",
                   .type = types.front(),
                   .zone = group.zones.front(),
                   .os = node_group["amiType"].string().starts_with("WINDOWS") ? "windows" : "linux",
                   .disk_bytes = disk_bytes > 0 ? disk_bytes : node_group["diskSize"].int32() * kGiB,
                   .taints = stated_taints(tags, node_group)};
  const ResourceList stated = stated_resources(tags);
  Node node = eks_node(spec, stated);
  for (const MachineType& type : types) {
    spec.type = type;
    const Node other = eks_node(spec, stated);
    lower_to(node.capacity, other.capacity);
    lower_to(node.allocatable, other.allocatable);
  }
  for (const auto& [key, value] : stated_labels(tags, node_group)) node.labels[key] = value;
  return std::make_shared<const Node>(std::move(node));
}

}  // namespace stepdown::aws
