#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "controller/providers/api/settings.hpp"
#include "controller/providers/gke/cluster.hpp"

namespace stepdown::gke {

// The GKE API, for one cluster. Every call throws CloudError, or Error for a reply that makes no sense.
// Safe to use from any thread.
class Container {
 public:
  using Stop = const std::stop_token&;

  Container(gce::Account& account, const ProviderSettings& settings, bool regional);

  [[nodiscard]] std::string project(Stop stop) { return place(stop).project; }
  [[nodiscard]] Cluster cluster(Stop stop);

  // These return once the pool is there, or gone. That it already was is no error.
  void create_pool(const std::string& name, std::string request, Stop stop);
  void delete_pool(const std::string& name, Stop stop);
  // Returns once the pool is neither being made nor being deleted. For when there is no operation to ask about.
  void await_pool(const std::string& name, Stop stop);

 private:
  struct Place {
    std::string project;
    std::string location;  // "/v1/projects/P/locations/L"
    std::string cluster;   // that, and "/clusters/C"
  };

  Place place(Stop stop);
  void change(const std::string& what, const net::Request& request, Stop stop);

  gce::Account& account_;
  std::string cluster_name_;
  bool regional_;
  Endpoint api_;
  std::mutex mutex_;
  std::optional<Place> place_;
};

}  // namespace stepdown::gke
