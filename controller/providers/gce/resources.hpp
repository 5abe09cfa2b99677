#pragma once

// Compute Engine's resources, as far as we read them.

#include <string>
#include <string_view>

#include "controller/providers/cloud/endpoint.hpp"
#include "core/cluster/group.hpp"
#include "core/machine/machine.hpp"
#include "io/codec/json.hpp"

namespace stepdown::gce {

struct Zone {
  std::string project;
  std::string name;

  [[nodiscard]] std::string path() const;  // "projects/P/zones/Z"
  auto operator<=>(const Zone&) const = default;
};

// Names a zonal managed instance group.
struct MigName {
  Zone zone;
  std::string name;

  // From a URL of the instance group or of its manager, on any host. Throws Error.
  [[nodiscard]] static MigName parse(std::string_view url);
  [[nodiscard]] std::string path() const;
  // As Cluster Autoscaler writes it, which is what users' priority rules match.
  [[nodiscard]] std::string id() const;
  auto operator<=>(const MigName&) const = default;
};

struct Mig {
  MigName name;
  int target = 0;
  std::string base_instance_name;
  std::string template_path;                // "projects/P/global/instanceTemplates/T"
  bool stable = false;                      // no instance is coming, going or changing
  std::vector<std::string> template_names;  // more than one during a canary update
  std::string config_revision;              // of its allInstancesConfig, if it has one
};

// What follows the last slash: the name in a resource's URL.
[[nodiscard]] std::string last_segment(std::string_view url);

// Each throws Error. An instance is checked for drift if its group is given.
[[nodiscard]] Mig decode_mig(const Zone& zone, Json manager);
[[nodiscard]] Instance decode_instance(Json managed_instance, const Mig* group = nullptr);
[[nodiscard]] MachineType decode_machine_type(Json type);
[[nodiscard]] ApiError read_api_error(const net::Response& response);

}  // namespace stepdown::gce
