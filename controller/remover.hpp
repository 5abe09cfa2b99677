#pragma once

#include <functional>
#include <stop_token>

#include "controller/providers/api/provider.hpp"
#include "core/scaledown/removal.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

// Makes the calls that a Removal asks for.
struct Remover {
  const kube::Client& client;
  Provider& provider;
  bool cordon = true;
  std::function<bool()> may_write;
  std::function<bool()> called_off;
  std::function<void(const Pod&, const Fault&)> on_eviction;

  // Blocks until it has ended. If it is stopped it lifts its marks; if it may no longer write, it leaves them to
  // whoever may.
  [[nodiscard]] RemovalResult run(Removal removal, const std::stop_token& stop) const;
};

}  // namespace stepdown
