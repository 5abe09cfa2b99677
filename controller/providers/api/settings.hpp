#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/model/time.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

// Which node pools the gke provider may make.
struct Autoprovisioning {
  bool enabled = false;
  std::int32_t max_groups = 15;
  std::vector<std::string> machine_types{
      "e2-standard-2",  "e2-standard-4",  "e2-standard-8",  "e2-standard-16", "e2-standard-32",
      "e2-highcpu-8",   "e2-highcpu-16",  "e2-highcpu-32",  "e2-highmem-4",   "e2-highmem-8",
      "e2-highmem-16",  "n2-standard-48", "n2-standard-64", "n2-highmem-32",  "n2-highmem-64",
      "g2-standard-4",  "g2-standard-8",  "g2-standard-16", "g2-standard-24", "g2-standard-48",
      "g2-standard-96", "a2-highgpu-1g",  "a2-highgpu-2g",  "a2-highgpu-4g",  "a2-highgpu-8g"};
};

// The controller's flags that concern providers, as they were typed. Each provider reads those that it knows.
struct ProviderSettings {
  const kube::Client& cluster;              // the one whose nodes we manage; outlives the provider
  std::string cloud_config;                 // --cloud-config: a file's path
  std::vector<std::string> nodes;           // --nodes: "MIN:MAX:NAME"
  std::vector<std::string> auto_discovery;  // --node-group-auto-discovery
  std::string cluster_name;                 // --cluster-name
  bool cloud_config_authoritative = false;  // --clusterapi-cloud-config-authoritative
  kube::RateLimit rate_limit;               // for a client of another cluster
  Duration scan_interval = 10s;             // a provider that polls need not do so more often
  // Asked before each write of a command that takes several: false once the Lease is lost.
  std::function<bool()> may_write = [] { return true; };
  bool regional = false;  // --regional
  Autoprovisioning autoprovisioning;
};

}  // namespace stepdown
