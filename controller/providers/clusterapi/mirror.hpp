#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>

#include "controller/providers/clusterapi/management.hpp"
#include "io/kube/cache.hpp"

namespace stepdown::capi {

// Watches every kind that the management cluster serves, in these namespaces.
class Mirror {
 public:
  Mirror(const Management& management, const std::set<std::string>& namespaces);

  // That of the stalest watch; nothing until all have synced.
  [[nodiscard]] std::optional<Duration> staleness() const;
  [[nodiscard]] Inventory inventory() const;

 private:
  std::deque<kube::Cache<Scalable>> scalables_;
  std::deque<kube::Cache<Machine>> machines_;
};

}  // namespace stepdown::capi
