#include "core/fit/node_types.hpp"

#include <set>

namespace stepdown {
namespace {

// Nothing if the rules tell single machines apart: every node would then be a type of its own.
std::optional<std::vector<Symbol>> labels_selected_on(const NodeRules& rules) {
  std::set<Symbol> labels;
  for (const auto& [label, value] : rules.node_selector) labels.insert(label);
  for (const NodeSelectorTerm& term : rules.affinity.value_or(NodeAffinity{})) {
    if (!term.fields.requirements.empty()) return std::nullopt;
    for (const Requirement& requirement : term.labels.requirements) labels.insert(requirement.key);
  }
  if (labels.contains(kHostnameLabel)) return std::nullopt;
  return std::vector(labels.begin(), labels.end());
}

}  // namespace

NodeTypes::Type NodeTypes::sort(NodeId id, const Node& node) {
  Signature signature{node.cordoned};
  for (const Taint& taint : node.taints) {
    if (taint.effect != Effect::PreferNoSchedule) signature.taints.push_back(taint);
  }
  for (const Symbol& label : labels_) {
    const Symbol* value = node.labels.find(label);
    signature.values.push_back(value != nullptr ? std::optional{*value} : std::nullopt);
  }
  if (id >= types_.size()) types_.resize(id + 1, kUnsorted);
  return types_[id] = known_.try_emplace(std::move(signature), static_cast<Type>(known_.size())).first->second;
}

StaticFilter::StaticFilter(Shared<NodeRules> rules, NodeTypes* types)
    : rules_(std::move(rules)), affinity_(rules_->affinity), types_(types) {}

bool StaticFilter::admits(NodeId id, const Node& node) {
  const auto judge = [&] {
    FilterResult result;
    check(node, result);
    return !result.any();
  };
  if (types_ == nullptr) return judge();
  const NodeTypes::Type type = types_->type_of(id, node);
  if (type >= verdicts_.size()) verdicts_.resize(type + 1);
  if (!verdicts_[type]) verdicts_[type] = judge();
  return *verdicts_[type];
}

std::optional<NodeMatcher::Hosts> StaticFilter::hosts() const {
  const Symbol* hostname = rules_->node_selector.find(kHostnameLabel);
  return hostname != nullptr ? NodeMatcher::Hosts{.hostnames = {*hostname}} : affinity_.hosts();
}

StaticFilter& StaticFilters::filter_for(const Shared<NodeRules>& rules) {
  if (const auto known = filters_.find(rules); known != filters_.end()) return known->second;
  const auto labels = labels_selected_on(*rules);
  NodeTypes* types = labels ? &types_.try_emplace(*labels, *labels).first->second : nullptr;
  return filters_.try_emplace(rules, rules, types).first->second;
}

void StaticFilters::forget(NodeId id) {
  for (auto& [labels, types] : types_) types.forget(id);
}

}  // namespace stepdown
