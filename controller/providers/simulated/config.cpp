#include "controller/providers/simulated/config.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "controller/providers/common/syntax.hpp"
#include "controller/providers/common/template_node.hpp"
#include "core/model/error.hpp"
#include "core/model/selector.hpp"
#include "io/codec/fields.hpp"
#include "io/codec/files.hpp"
#include "io/codec/yaml.hpp"

namespace stepdown::simulated {
namespace {

constexpr std::size_t kMaxConfig = std::size_t{1} << 20;
constexpr std::size_t kMaxName = 57;  // with its suffix, a node's name must fit in a label

using Behaviours = std::map<std::string_view, Behaviour>;

void expect_only(Json object, std::initializer_list<std::string_view> known) {
  for (const Json& field : object.members()) {
    if (std::ranges::find(known, field.key()) != known.end()) continue;
    throw Error("\"{:.40}\" is not one of {}", field.key(), fmt::join(known, ", "));
  }
}

void check_name(std::string_view name) {
  const auto allowed = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-'; };
  if (name.empty() || name.size() > kMaxName || name.starts_with('-') || name.ends_with('-') ||
      !std::ranges::all_of(name, allowed)) {
    throw Error("name takes 1 to {} lower-case letters, digits and inner hyphens", kMaxName);
  }
}

void check_bounds(const Group& group) {
  if (group.max < std::max(group.min, 1) || group.max > kMaxNodes) {
    throw Error("max must be from {} to {}", std::max(group.min, 1), kMaxNodes);
  }
}

Duration decode_duration(Json value, Duration otherwise) {
  const auto duration = value ? parse_duration(value.text()) : otherwise;
  if (duration < 0ms) throw Error("{} is not a duration such as 90s: \"{:.40}\"", value.key(), value.text());
  return *duration;
}

Script decode_script(Json list, const Behaviours& allowed) {
  Script script;
  for (const Json& item : list.items()) {
    const auto found = allowed.find(item.text());
    if (found == allowed.end()) {
      throw Error("{} takes {}, not \"{:.40}\"", list.key(), fmt::join(std::views::keys(allowed), ", "), item.text());
    }
    script.add(found->second);
  }
  return script;
}

NodePtr decode_template_node(Json group, const Symbol& name) {
  ResourceList capacity = decode_resource_list(group["resources"]);
  for (const Symbol& resource : {kCpu, kMemory}) {
    if (const Json amount = group[resource.str()]) capacity[resource] = decode_quantity(amount);
    if (capacity.get(resource) <= Quantity{}) throw Error("{} must be more than 0", resource);
  }
  for (const auto& [resource, amount] : capacity) {
    if (amount < Quantity{}) throw Error("{} must not be negative", resource);
  }
  Labels labels = decode_labels(group["labels"]);
  labels[kGroupLabel] = name;
  if (const auto fault = Selector::equal_to(labels).fault()) throw Error("labels: {}", *fault);
  std::vector<Taint> taints;
  for (const Json& taint : group["taints"].items()) taints.push_back(Taint::parse(taint.text()));
  return plain_template_node(name.str() + "-template", std::move(capacity), std::move(labels), std::move(taints));
}

Group decode_group(Json object) {
  using enum Behaviour;
  const Behaviours of_calls{{"succeed", Succeed}, {"fail", Fail}, {"hang", Hang}, {"lose-reply", LoseReply}};
  const Behaviours of_launches{{"succeed", Succeed}, {"fail", Fail}, {"never-register", NeverRegister}};
  expect_only(object, {"name", "min", "max", "cpu", "memory", "resources", "labels", "annotations", "taints",
                       "bootTime", "hangTime", "onResize", "onDelete", "onLaunch"});
  const Symbol name = object["name"].text();
  check_name(name.str());
  Group group{.name = name,
              .min = object["min"] ? parse_count(object["min"].text(), "min") : 0,
              .max = object["max"] ? parse_count(object["max"].text(), "max") : 10,
              .template_node = decode_template_node(object, name),
              .annotations = decode_labels(object["annotations"]),
              .boot_time = decode_duration(object["bootTime"], 0s),
              .hang_time = decode_duration(object["hangTime"], 30s),
              .on_resize = decode_script(object["onResize"], of_calls),
              .on_delete = decode_script(object["onDelete"], of_calls),
              .on_launch = decode_script(object["onLaunch"], of_launches)};
  check_bounds(group);
  return group;
}

void apply(const std::string& node_flag, std::vector<Group>& groups) {
  const NodeRange range = parse_node_range(node_flag);
  const auto group = std::ranges::find(groups, Symbol{range.name}, &Group::name);
  try {
    if (group == groups.end()) throw Error("there is no such group");
    group->min = range.min;
    group->max = range.max;
    check_bounds(*group);
  } catch (const Error& error) {
    throw Error("--nodes={}: {}", node_flag, error.what());
  }
}

}  // namespace

Behaviour Script::next() {
  if (rest_.empty()) return Behaviour::Succeed;
  const Behaviour first = rest_.front();
  rest_.pop_front();
  return first;
}

std::vector<Group> parse_config(std::string_view yaml, const std::vector<std::string>& node_flags) {
  JsonParser parser;
  const Json root = parser.parse(yaml_to_json(yaml));
  if (!root.is_object() || root["groups"].items().empty()) throw Error("it has no list named groups, or an empty one");
  expect_only(root, {"groups"});
  std::vector<Group> groups;
  for (const Json& object : root["groups"].items()) {
    try {
      Group group = decode_group(object);
      if (std::ranges::count(groups, group.name, &Group::name) > 0) throw Error("the name {} is taken", group.name);
      groups.push_back(std::move(group));
    } catch (const Error& error) {
      throw Error("group {}: {}", groups.size() + 1, error.what());
    }
  }
  for (const std::string& flag : node_flags) apply(flag, groups);
  return groups;
}

std::vector<Group> read_groups(const std::string& path, const std::vector<std::string>& node_flags) {
  if (path.empty()) throw Error("the simulated provider needs --cloud-config, a file of node groups");
  const std::string yaml = read_input(path, kMaxConfig);
  try {
    return parse_config(yaml, node_flags);
  } catch (const Error& error) {
    throw Error("{}: {}", path, error.what());
  }
}

}  // namespace stepdown::simulated
