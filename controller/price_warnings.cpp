#include "controller/price_warnings.hpp"

#include <set>

#include "io/log/log.hpp"

namespace stepdown {

void warn_of_unknown_groups(const ScaleUpPolicy& policy, const CloudView& view) {
  if (!policy.prices) return;
  std::set<Symbol> known;
  for (const NodeGroup& group : view.groups) known.insert(group.id);
  for (const auto& [group, price] : policy.prices->groups) {
    if (!known.contains(group))
      log::warn("--price-table has a price for \"{}\", but there is no such node group", group);
  }
}

}  // namespace stepdown
