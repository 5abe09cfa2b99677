#include "core/fit/node_rules.hpp"

#include <algorithm>

namespace stepdown {
namespace {

const Symbol kNameField = "metadata.name";
const Taint kCordon{"node.kubernetes.io/unschedulable", {}, Effect::NoSchedule};

std::optional<std::string> fault_of(const NodeSelectorTerm& term) {
  for (const Requirement& field : term.fields.requirements) {
    const bool compares = field.op == Operator::In || field.op == Operator::NotIn;
    if (!compares || field.values.size() != 1) {
      return fmt::format("matchFields on {} needs In or NotIn, and one value", field.key);
    }
  }
  return term.labels.fault();
}

const Requirement* first_unmet(const NodeSelectorTerm& term, const Node& node) {
  static const Symbol no_such_field;
  for (const Requirement& label : term.labels.requirements) {
    if (!label.matches(node.labels)) return &label;
  }
  for (const Requirement& field : term.fields.requirements) {
    if (!field.accepts(field.key == kNameField ? &node.name : &no_such_field)) return &field;
  }
  return nullptr;
}

// Appends the values that the selector allows for the key, if it lists them.
bool append_listed(const Selector& selector, const Symbol& key, std::vector<Symbol>& values) {
  for (const Requirement& requirement : selector.requirements) {
    if (requirement.key != key || requirement.op != Operator::In) continue;
    values.insert(values.end(), requirement.values.begin(), requirement.values.end());
    return true;
  }
  return false;
}

bool keeps_out(const Taint& taint, std::span<const Toleration> tolerations) {
  return taint.effect != Effect::PreferNoSchedule &&
         std::ranges::none_of(tolerations, [&](const Toleration& toleration) { return toleration.tolerates(taint); });
}

}  // namespace

NodeMatcher::NodeMatcher(const std::optional<NodeAffinity>& affinity) : terms_(affinity) {
  if (!terms_) return;
  std::erase_if(*terms_, [&](const NodeSelectorTerm& term) {
    const auto fault = fault_of(term);
    if (!fault_) fault_ = fault;
    return fault || term == NodeSelectorTerm{};
  });
}

bool NodeMatcher::matches(const Node& node) const {
  return !terms_ || std::ranges::any_of(*terms_, [&](const auto& term) { return first_unmet(term, node) == nullptr; });
}

std::vector<Requirement> NodeMatcher::unmet(const Node& node) const {
  std::vector<Requirement> unmet;
  for (const NodeSelectorTerm& term : terms_.value()) unmet.push_back(*first_unmet(term, node));
  return unmet;
}

std::optional<NodeMatcher::Hosts> NodeMatcher::hosts() const {
  if (!terms_ || terms_->empty()) return std::nullopt;
  Hosts hosts;
  for (const NodeSelectorTerm& term : *terms_) {
    if (!append_listed(term.fields, kNameField, hosts.names) &&
        !append_listed(term.labels, kHostnameLabel, hosts.hostnames)) {
      return std::nullopt;
    }
  }
  return hosts;
}

bool has_labels(const Node& node, const Labels& required) {
  return std::ranges::all_of(required, [&](const Labels::Entry& label) {
    const Symbol* value = node.labels.find(label.first);
    return value != nullptr && *value == label.second;
  });
}

bool tolerates_taints(std::span<const Toleration> tolerations, const Node& node) {
  return std::ranges::none_of(node.taints, [&](const Taint& taint) { return keeps_out(taint, tolerations); });
}

bool allows(const Node& node, const NodeRules& rules) {
  return has_labels(node, rules.node_selector) && tolerates_taints(rules.tolerations, node) &&
         NodeMatcher{rules.affinity}.matches(node);
}

void check_node_rules(const NodeRules& rules, const NodeMatcher& affinity, const Node& node, FilterResult& result) {
  if (node.cordoned && keeps_out(kCordon, rules.tolerations)) result.reject([] { return filter::Cordoned{}; });
  for (const Taint& taint : node.taints) {
    const bool follows_from_cordon = node.cordoned && taint == kCordon;
    if (!follows_from_cordon && keeps_out(taint, rules.tolerations)) {
      result.reject([&] { return filter::UntoleratedTaint{taint}; });
    }
  }
  for (const Labels::Entry& wanted : rules.node_selector) {
    const Symbol* actual = node.labels.find(wanted.first);
    if (actual == nullptr) {
      result.reject([&] { return filter::MissingLabel{wanted.first, wanted.second}; });
    } else if (*actual != wanted.second) {
      result.reject([&] { return filter::UnmatchedLabel{wanted.first, wanted.second, *actual}; });
    }
  }
  if (!affinity.matches(node)) {
    result.reject([&]() -> FilterFailure {
      if (affinity.fault()) return filter::InvalidSelector{*affinity.fault()};
      return filter::UnmatchedNodeSelector{affinity.unmet(node)};
    });
  }
}

}  // namespace stepdown
