#include "controller/providers/clusterapi/mirror.hpp"

#include <algorithm>

namespace stepdown::capi {

Mirror::Mirror(const Management& management, const std::set<std::string>& namespaces) {
  const std::string& group = management.api_group();
  for (const std::string& ns : namespaces) {
    machines_.emplace_back(management.client(), management.resource("Machine", ns),
                           [group](Json object) { return decode_machine(object, group); });
    for (const Kind kind : kKinds) {
      if (!management.serves(kind)) continue;
      scalables_.emplace_back(management.client(), management.resource(name_of(kind), ns),
                              [group, kind](Json object) { return decode_scalable(object, kind, group); });
    }
  }
}

std::optional<Duration> Mirror::staleness() const {
  std::vector<kube::CacheHealth> healths;
  for (const auto& cache : scalables_) healths.push_back(cache.health());
  for (const auto& cache : machines_) healths.push_back(cache.health());
  if (!std::ranges::all_of(healths, &kube::CacheHealth::synced)) return std::nullopt;
  return std::ranges::max(healths, {}, &kube::CacheHealth::staleness).staleness;
}

Inventory Mirror::inventory() const {
  Inventory inventory;
  for (const auto& cache : scalables_) std::ranges::move(cache.all(), std::back_inserter(inventory.scalables));
  for (const auto& cache : machines_) std::ranges::move(cache.all(), std::back_inserter(inventory.machines));
  return inventory;
}

}  // namespace stepdown::capi
