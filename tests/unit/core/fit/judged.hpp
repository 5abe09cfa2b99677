#pragma once

#include <string>

#include "core/fit/pod_fit.hpp"
#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {

[[nodiscard]] inline std::string names_of(const std::vector<NodeId>& nodes, const Ledger& ledger) {
  std::vector<Symbol> names;
  for (const NodeId node : nodes) names.push_back(ledger.node(node).name);
  return fmt::to_string(fmt::join(names, " "));
}

// The nodes that the pod fits: "a b".
[[nodiscard]] inline std::string fitting(const Objects& objects, const PodPtr& pod) {
  Ledger ledger{objects};
  return names_of(judge_fit(ledger, *pod).fits, ledger);
}

// Every reason why the pod does not fit the node: "Type: sentence; Type: sentence".
[[nodiscard]] inline std::string why_not(const Objects& objects, const PodPtr& pod, const Symbol& node) {
  Ledger ledger{objects};
  std::vector<std::string> reasons;
  for (const FilterFailure& failure : ledger.fitter(*pod).why_not(ledger.find(node).value())) {
    reasons.push_back(fmt::format("{}: {}", type_name(failure), sentence(failure)));
  }
  return fmt::to_string(fmt::join(reasons, "; "));
}

}  // namespace stepdown
