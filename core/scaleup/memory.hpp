#pragma once

// What scale-up remembers from one pass to the next. A restart may lose all of it safely.

#include <cstdint>
#include <map>
#include <vector>

#include "core/model/node.hpp"
#include "core/model/pod.hpp"

namespace stepdown {

// A new node of a group, once it has started.
struct NodeTemplate {
  NodePtr node;
  std::vector<PodPtr> daemons;  // and mirror pods
  Symbol modelled_on;           // the real node that it is a copy of, if any
};

// A copy of a real node, for when its group has none left.
struct RememberedTemplate {
  NodeTemplate node_template;
  NodePtr template_node;  // what the provider said then: once it says otherwise, the copy is out of date
  Time taken;
};

struct ScaleUpMemory {
  std::uint64_t seed = 0;
  std::map<Symbol, RememberedTemplate> templates;  // by group
  // The group of each node that is on its way, as they were bought. Filled in this order again, those nodes hold the
  // same pods, and a second pass buys nothing more.
  std::vector<Symbol> ordered;
};

}  // namespace stepdown
