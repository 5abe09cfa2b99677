#pragma once

#include "core/loop/pass.hpp"
#include "tests/unit/support/builders.hpp"

namespace stepdown {

// Passes of a controller that scales groups of 4-core nodes, ten seconds apart. What it orders comes only by join().
struct Passes {
  Passes() {
    policy.down.retire = true;
    policy.down.drain.owners_at_hand = false;
  }

  NodeGroup& group(const Symbol& id, int max = 10, const NodePtr& template_node = a_node("blueprint")) {
    return cloud.groups.emplace_back(NodeGroup{.id = id, .max = max, .template_node = template_node});
  }
  void join(const Symbol& id, const NodePtr& node) {
    add(objects, node);
    NodeGroup& joined = *std::ranges::find(cloud.groups, id, &NodeGroup::id);
    joined.instances.push_back({node->name.str(), node->provider_id});
    joined.target = std::max(joined.target, static_cast<int>(joined.instances.size()));
  }
  // In place of any pod of that name.
  void put(const PodPtr& pod) {
    std::erase_if(objects.pods, [&](const PodPtr& each) { return each->name == pod->name; });
    objects.pods.push_back(pod);
  }

  // What it buys: "big+1 small+3".
  std::string pass(Duration after = 10s) {
    cloud.as_of = now += after;
    snapshot = {objects, cloud.groups.empty() ? nullptr : std::make_shared<const CloudView>(cloud)};
    plan = plan_pass(snapshot, memory, policy, now);
    std::string bought;
    for (const Growth& growth : plan.scale_up.growths) {
      std::ranges::find(cloud.groups, growth.group, &NodeGroup::id)->target += growth.add;
      bought += fmt::format("{}{}+{}", bought.empty() ? "" : " ", growth.group, growth.add);
    }
    return bought;
  }
  // The node's reason if it stays, else its state.
  [[nodiscard]] std::string_view fate(const Symbol& node) const {
    const NodeVerdict& judged =
        *std::ranges::find(plan.nodes, node, [](const NodeVerdict& each) { return each.node->name; });
    const auto* stays = judged.as<verdict::Unremovable>();
    return stays != nullptr ? name_of(stays->cannot_retire.value_or(stays->why)) : name_of(judged.verdict);
  }

  Objects objects;
  CloudView cloud;
  Policy policy;
  Memory memory;
  Snapshot snapshot;
  Plan plan;
  Time now = kNow;
};

}  // namespace stepdown
