#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/model/objects.hpp"

namespace stepdown {

class NamespaceLabels {
 public:
  explicit NamespaceLabels(const All<Namespace>& namespaces);
  // One that is not at hand still has the label that every namespace has.
  [[nodiscard]] const Labels& of(const Symbol& ns);

 private:
  std::unordered_map<Symbol, Labels> labels_;
};

// Why the scheduler could not parse the term, if so.
[[nodiscard]] std::optional<std::string> fault_of(const PodAffinityTerm& term);

// The pods that every one of some terms selects.
class PodQuery {
 public:
  explicit PodQuery(std::vector<PodAffinityTerm> terms);

  [[nodiscard]] bool matches(const Pod& pod, NamespaceLabels& namespaces) const;

  // For indexes: every match is in one of these namespaces, where the empty name stands for all of them...
  [[nodiscard]] std::span<const Symbol> namespaces() const { return namespaces_; }
  // ...and has, for each of these requirements, one of the values that it lists. Neither list repeats itself.
  [[nodiscard]] std::span<const Requirement> anchors() const { return anchors_; }

 private:
  std::vector<PodAffinityTerm> terms_;
  FewSymbols namespaces_{Symbol{}};
  std::vector<Requirement> anchors_;
};

}  // namespace stepdown
