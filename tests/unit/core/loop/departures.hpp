#pragma once

// What the tests of departures share.

#include "core/cluster/marks.hpp"
#include "tests/unit/support/passes.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/runs.hpp"

namespace stepdown {

// Passes over the one group "ci".
struct CiPool : Passes {
  CiPool() {
    policy.down.removal.linger_time = 0s;
    group("ci");
  }

  NodeGroup& ci() { return cloud.groups.front(); }
  void nodes(std::initializer_list<const char*> names) {
    for (const char* name : names) join("ci", a_node(name));
  }
  void change(const NodePtr& node) { *std::ranges::find(objects.nodes, node->name, &Node::name) = node; }
  void end(const char* pod) {
    std::erase_if(objects.pods, [&](const PodPtr& each) { return each->name == pod; });
  }
  void remove(const Symbol& node) {
    std::erase_if(objects.nodes, [&](const NodePtr& each) { return each->name == node; });
    std::erase_if(objects.pods, [&](const PodPtr& each) { return each->node == node; });
    std::erase_if(ci().instances, [&](const Instance& each) { return each.id == node.str(); });
    --ci().target;
  }
  // A claim whose volume is on the node's own disk.
  void workspace(const Symbol& name, const std::string& node, const Symbol& owner = {}) {
    add(objects, Claim{.ns = "default", .name = name, .volume = name, .state = Claim::State::Bound, .owner = owner});
    Volume volume{.name = name};
    volume.affinity = {{NodeSelectorTerm{Selector::parse("kubernetes.io/hostname in (" + node + ")")}}};
    add(objects, std::move(volume));
  }

  // The forced departures of the last pass: "a sick underway, b sick queued".
  [[nodiscard]] std::string leaving() const {
    std::vector<std::string> all;
    for (const NodeVerdict& judged : plan.nodes) {
      if (const Departure* forced = judged.replacement())
        all.push_back(fmt::format("{} {} {}", judged.node->name, name_of(forced->cause), name_of(forced->stage)));
    }
    return fmt::format("{}", fmt::join(all, ", "));
  }
  [[nodiscard]] std::string removed() const {
    std::vector<Symbol> names;
    for (const RemovalOrder& order : plan.removals) names.push_back(order.node);
    return fmt::format("{}", fmt::join(names, " "));
  }
  // Why the first pod that keeps the node does so.
  [[nodiscard]] std::string_view blocker(const Symbol& node) const {
    const auto judged = std::ranges::find(plan.nodes, node, [](const NodeVerdict& each) { return each.node->name; });
    return judged->blockers.empty() ? "" : name_of(judged->blockers.front().reason);
  }
};

[[nodiscard]] inline NodeBuilder having(NodeBuilder node, const Symbol& condition, Time since = kNow - 1h) {
  return node.with([&](Node& each) { each.conditions.push_back({condition, since}); });
}

[[nodiscard]] inline PodBuilder an_argo_step(const std::string& workflow, const std::string& step) {
  return a_build(workflow + "-" + step).owner("Workflow", workflow).label("workflows.argoproj.io/workflow", workflow);
}

}  // namespace stepdown
