#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/model/time.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

// The flags that every provider takes, as they were typed.
struct GroupFlags {
  std::string cloud_config;                 // --cloud-config: a file's path
  std::vector<std::string> nodes;           // --nodes: "MIN:MAX:NAME"
  std::vector<std::string> auto_discovery;  // --node-group-auto-discovery
  std::string cluster_name;                 // --cluster-name
};

// Those, and what the controller lends a provider.
struct ProviderSettings : GroupFlags {
  const kube::Client& cluster;   // the one whose nodes we manage; outlives the provider
  kube::RateLimit rate_limit;    // for a client of another cluster
  Duration scan_interval = 10s;  // a provider that polls need not do so more often
  bool dry_run = false;
  // Asked before each write of a command that takes several: false once the Lease is lost.
  std::function<bool()> may_write = [] { return true; };
};

}  // namespace stepdown
