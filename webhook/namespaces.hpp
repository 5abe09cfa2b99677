#pragma once

#include <cstdint>
#include <optional>

#include "io/metrics/probes.hpp"
#include "webhook/admission.hpp"

namespace stepdown::webhook {

// Every namespace and its LimitRanges, from watches, so that no admission waits on the API server.
class WatchedNamespaces {
 public:
  explicit WatchedNamespaces(const kube::Client& client);

  // For one thread, and valid until its next call. Throws Error until both kinds have been listed.
  [[nodiscard]] Surroundings look_up(std::string_view ns);
  [[nodiscard]] Caches caches() const { return {&ranges_, &namespaces_}; }

 private:
  kube::Cache<LimitRange> ranges_;
  kube::Cache<Namespace> namespaces_;
  sizing::LimitsByNamespace limits_;
  std::optional<std::uint64_t> revision_;  // of `ranges_`, when `limits_` was made
};

}  // namespace stepdown::webhook
