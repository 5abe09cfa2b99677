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
  std::string image;
  int version = 0;  // of the launch template
};

struct Image {
  Symbol arch;
  Symbol os;
};

// An instance type with an image, as an override or an instance states them. Either may be empty.
struct TypeAndImage {
  std::string type;
  std::string image;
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
  std::map<std::string, LaunchTemplateName> launched_from;  // by instance; a launch configuration has only a name
  std::map<std::string, TypeAndImage> running;              // by instance
  Launch overrides;
  std::vector<TypeAndImage> override_images;  // one for each override
  bool overrides_template = false;            // some types have launch templates of their own
  bool counts_instances = true;               // false: `desired` is in weights, cores or memory
  bool rebalances = false;                    // AWS may end instances to even out the zones
  bool being_deleted = false;
  bool launch_suspended = false;
  bool protects_new_instances = false;   // from scale-in
  bool replaces_spot_instances = false;  // CapacityRebalance
  bool limits_lifetime = false;          // MaxInstanceLifetime
};

struct FailedLaunch {
  Time began;
  std::string message;
};

// What a group's recent scaling activities say of its launches.
struct LaunchActivity {
  std::vector<std::string> in_flight;   // the description of each, which ends in its instance's ID once it has one
  std::optional<FailedLaunch> failure;  // the latest launch that has ended, if it failed

  // Those in flight that the group does not list yet.
  [[nodiscard]] int unlisted(const Asg& group) const;
};

// The cluster that the group's tags say it joins, or none.
[[nodiscard]] Symbol cluster_of(const Asg& group);
// How the instance differs from what the group launches now. `version` is what "$Latest" or "$Default" stood for a few
// minutes ago, or 0.
[[nodiscard]] std::optional<std::string> drift_of(const Instance& instance, const Asg& group, int version);

// A warning for each setting by which AWS may end a busy instance.
[[nodiscard]] std::vector<std::string> hazards_of(const Asg& group);

[[nodiscard]] Asg decode_asg(Xml group);
[[nodiscard]] LaunchActivity decode_launch_activity(Xml activities);
[[nodiscard]] Image decode_image(Xml image);
[[nodiscard]] Launch decode_launch_configuration(Xml configuration);
[[nodiscard]] Launch decode_launch_template(Xml data);
[[nodiscard]] MachineType decode_instance_type(Xml type);

}  // namespace stepdown::aws
