#include "core/fit/pod_query.hpp"

#include <algorithm>

namespace stepdown {
namespace {

FewSymbols distinct(FewSymbols symbols) {
  std::ranges::sort(symbols);
  symbols.erase(std::unique(symbols.begin(), symbols.end()), symbols.end());
  return symbols;
}

std::optional<std::string> fault_of(const std::optional<Selector>& selector) {
  if (!selector) return std::nullopt;
  for (const Requirement& requirement : selector->requirements) {
    if (requirement.op == Operator::Gt || requirement.op == Operator::Lt) {
      return fmt::format("Gt and Lt on {} can select only nodes", requirement.key);
    }
  }
  return selector->fault();
}

}  // namespace

NamespaceLabels::NamespaceLabels(const All<Namespace>& namespaces) {
  for (const auto& ns : namespaces) labels_[ns->name] = ns->labels;
}

const Labels& NamespaceLabels::of(const Symbol& ns) {
  const auto [entry, unknown] = labels_.try_emplace(ns);
  if (unknown) entry->second["kubernetes.io/metadata.name"] = ns;
  return entry->second;
}

std::optional<std::string> fault_of(const PodAffinityTerm& term) {
  const auto fault = fault_of(term.selector);
  return fault ? fault : fault_of(term.namespace_selector);
}

PodQuery::PodQuery(std::vector<PodAffinityTerm> terms) : terms_(std::move(terms)) {
  for (const PodAffinityTerm& term : terms_) {
    if (!term.selector) {
      namespaces_.clear();
      return;
    }
    if (!term.namespace_selector) namespaces_ = distinct(term.namespaces);
    for (const Requirement& requirement : term.selector->requirements) {
      if (requirement.op == Operator::In)
        anchors_.push_back({requirement.key, Operator::In, distinct(requirement.values)});
    }
  }
}

bool PodQuery::matches(const Pod& pod, NamespaceLabels& namespaces) const {
  return std::ranges::all_of(terms_, [&](const PodAffinityTerm& term) {
    if (!term.selector || !term.selector->matches(*pod.labels)) return false;
    return std::ranges::find(term.namespaces, pod.ns) != term.namespaces.end() ||
           (term.namespace_selector && term.namespace_selector->matches(namespaces.of(pod.ns)));
  });
}

}  // namespace stepdown
