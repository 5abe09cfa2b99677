#pragma once

// AWS's resources, as far as we read them. Each decoder throws Error.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "controller/providers/aws/reply.hpp"
#include "core/cluster/group.hpp"
#include "core/machine/machine.hpp"

namespace stepdown::aws {

using Tags = std::map<std::string, std::string>;

struct LaunchTemplateName {
  std::string id;
  std::string name;
  std::string version;
};

// What a group launches.
struct Launch {
  std::vector<std::string> instance_types;
  std::optional<MachineType> least;  // where types are picked by their attributes: the least that these allow
  std::int64_t disk_bytes = 0;       // 0: the image decides
};

struct Asg {
  std::string name;
  int min = 0;
  int max = 0;
  int desired = 0;
  std::vector<std::string> zones;
  Tags tags;
  std::vector<Instance> instances;  // not those on standby or in a warm pool, which `desired` does not count
  std::string launch_configuration;
  LaunchTemplateName launch_template;
  Launch overrides;
  bool counts_instances = true;  // false: `desired` is in weights, cores or memory
  bool rebalances = false;       // AWS may end instances to even out the zones
  bool being_deleted = false;
};

struct FailedLaunch {
  Time began;
  std::string message;
};

[[nodiscard]] Asg decode_asg(Xml group);
// The latest among scaling activities.
[[nodiscard]] std::optional<FailedLaunch> decode_failed_launch(Xml activities);
[[nodiscard]] Launch decode_launch_configuration(Xml configuration);
[[nodiscard]] Launch decode_launch_template(Xml data);
[[nodiscard]] MachineType decode_instance_type(Xml type);

}  // namespace stepdown::aws
