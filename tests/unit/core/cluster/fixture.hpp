#pragma once

#include "core/cluster/state.hpp"
#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {

// A provider with one group, "ci", and a clock.
struct OneGroup {
  All<Node> nodes;
  All<ResourceSlice> slices;
  CloudView cloud{.as_of = kNow, .groups = {{.id = "ci", .max = 100}}, .gpu_label = "gpu-type"};
  ClusterMemory memory;
  ClusterPolicy policy;
  Time now = kNow;

  NodeGroup& group() { return cloud.groups.front(); }

  // An instance with no Node. The reference lasts until the next one is added.
  Instance& launch(const std::string& name) {
    ++group().target;
    return group().instances.emplace_back(Instance{name, "test://" + name});
  }
  Instance& join(const NodePtr& node) {
    nodes.push_back(node);
    return launch(node->name.str());
  }

  // The view stays current.
  void wait(Duration time) { cloud.as_of = now += time; }
  void order(const CloudCommand& command, const Outcome& outcome = outcome::Done{}) {
    memory.ordered(command, now);
    memory.answered(command, outcome, policy, now);
  }

  ClusterState state() { return assess({.nodes = nodes, .resource_slices = slices}, &cloud, memory, policy, now); }
  GroupState group_state() { return state().groups.front(); }
};

}  // namespace stepdown
