#include "controller/providers/aws/selection.hpp"

#include <algorithm>

#include "controller/providers/cloud/text.hpp"

namespace stepdown::aws {

Selection Selection::parse(const std::vector<std::string>& nodes, const std::vector<std::string>& discovery) {
  constexpr std::string_view kKind = "asg:tag=";
  Selection selection;
  for (const std::string& text : nodes) selection.named.push_back(parse_node_range(text));
  for (const std::string& text : discovery) {
    const auto tags = split_pairs(text.starts_with(kKind) ? text.substr(kKind.size()) : "");
    if (tags.empty() || std::ranges::count(tags, "", &Pair::first) > 0) {
      throw Error("--node-group-auto-discovery={}: expected asg:tag=KEY,KEY=VALUE", text);
    }
    for (const auto& [key, value] : tags) selection.tags[key] = value;
  }
  if (nodes.empty() && discovery.empty()) throw Error("the aws provider needs --nodes or --node-group-auto-discovery");
  return selection;
}

std::optional<NodeRange> Selection::bounds_of(const Asg& group) const {
  if (const auto range = std::ranges::find(named, group.name, &NodeRange::name); range != named.end()) {
    const auto within = [&](int bound) { return std::min(std::max(bound, group.min), group.max); };
    return NodeRange{within(range->min), within(range->max), group.name};
  }
  const bool tagged = !tags.empty() && std::ranges::all_of(tags, [&](const Tags::value_type& wanted) {
    const auto tag = group.tags.find(wanted.first);
    return tag != group.tags.end() && (wanted.second.empty() || tag->second == wanted.second);
  });
  return tagged ? std::optional{NodeRange{group.min, group.max, group.name}} : std::nullopt;
}

}  // namespace stepdown::aws
