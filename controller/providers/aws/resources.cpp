#include "controller/providers/aws/resources.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "core/machine/amazon.hpp"

namespace stepdown::aws {
namespace {

auto members(Xml node, const char* path) { return node.first_element_by_path(path).children("member"); }
auto items(Xml node, const char* path) { return node.first_element_by_path(path).children("item"); }

std::optional<InstanceState> state_of(std::string_view lifecycle) {
  if (lifecycle.starts_with("Pending")) return InstanceState::Creating;
  if (lifecycle.starts_with("Terminat")) return InstanceState::Deleting;
  if (lifecycle.ends_with("Standby") || lifecycle.starts_with("Detach") || lifecycle.starts_with("Warmed")) {
    return std::nullopt;
  }
  return InstanceState::Running;
}

// Where the kubelet keeps its files: the root device, or on Bottlerocket a second beside a tiny root.
std::int64_t kubelet_disk(const std::map<std::string, int>& gib_by_device) {
  constexpr int kBottlerocketRoot = 4;
  const auto gib = [&](const char* device) { return gib_by_device.contains(device) ? gib_by_device.at(device) : 0; };
  const int root = std::max(gib("/dev/xvda"), gib("/dev/sda1"));
  return (root > 0 && root <= kBottlerocketRoot ? gib("/dev/xvdb") : root) * kGiB;
}

// Auto Scaling and EC2 each spell instance requirements in their own way.
struct RequirementPaths {
  const char* cores;
  const char* mib;
  const char* accelerators;
  const char* accelerator_types;
  const char* accelerator_makers;
};
constexpr RequirementPaths kInOverride{"VCpuCount/Min", "MemoryMiB/Min", "AcceleratorCount/Min", "AcceleratorTypes",
                                       "AcceleratorManufacturers"};
constexpr RequirementPaths kInLaunchTemplate{"vCpuCount/min", "memoryMiB/min", "acceleratorCount/min",
                                             "acceleratorTypeSet", "acceleratorManufacturerSet"};

MachineType decode_requirements(Xml needs, const RequirementPaths& paths) {
  const auto minimum = [&](const char* path) { return text_at(needs, path).empty() ? 0 : count_at(needs, path); };
  const auto allows_only = [&](const char* list, std::string_view value) {
    for (const Xml entry : needs.child(list).children()) {
      if (entry.child_value() != value) return false;
    }
    return true;
  };
  // A minimum of 0 stands for any, and the smallest instance has one core and 512 MiB.
  MachineType least{"", std::max(minimum(paths.cores), 1), std::max(minimum(paths.mib), 512) * kMiB};
  if (allows_only(paths.accelerator_types, "gpu") && allows_only(paths.accelerator_makers, "nvidia")) {
    const bool needs_gpu = !needs.child(paths.accelerator_types).first_child().empty();
    least.gpus.count = std::max(minimum(paths.accelerators), needs_gpu ? 1 : 0);
  }
  return least;
}

LaunchTemplateName decode_template_name(Xml source) {
  return {text_at(source, "LaunchTemplateId"), text_at(source, "LaunchTemplateName"), text_at(source, "Version")};
}

void decode_overrides(Xml group, Asg& asg) {
  for (const Xml entry : members(group, "MixedInstancesPolicy/LaunchTemplate/Overrides")) {
    if (entry.child("LaunchTemplateSpecification")) asg.overrides_template = true;
    asg.override_images.push_back({text_at(entry, "InstanceType"), text_at(entry, "ImageId")});
    if (const Xml needs = entry.child("InstanceRequirements")) {
      const MachineType least = decode_requirements(needs, kInOverride);
      MachineType& all = asg.overrides.least ? *asg.overrides.least : asg.overrides.least.emplace(least);
      all.cores = std::min(all.cores, least.cores);
      all.memory_bytes = std::min(all.memory_bytes, least.memory_bytes);
      all.gpus.count = std::min(all.gpus.count, least.gpus.count);
    } else if (const std::string type = text_at(entry, "InstanceType"); !type.empty()) {
      asg.overrides.instance_types.push_back(type);
    }
    const std::string weight = text_at(entry, "WeightedCapacity");
    if (!weight.empty() && weight != "1") asg.counts_instances = false;
  }
}

// An override that picks types by their attributes may have launched any instance.
std::optional<std::string> image_drift_of(const TypeAndImage& own, const Asg& group) {
  std::optional<std::string> drift;
  for (const TypeAndImage& wanted : group.override_images) {
    if (own.image.empty() || (!wanted.type.empty() && wanted.type != own.type)) continue;
    if (wanted.image == own.image || !wanted.image.starts_with("ami-")) return std::nullopt;
    drift = fmt::format("it runs the image {}, not {}", own.image, wanted.image);
  }
  return drift;
}

}  // namespace

int LaunchActivity::unlisted(const Asg& group) const {
  std::set<std::string_view> listed;
  for (const Instance& instance : group.instances) listed.insert(instance.id);
  return static_cast<int>(std::ranges::count_if(in_flight, [&](std::string_view description) {
    return !listed.contains(description.substr(description.rfind(' ') + 1));
  }));
}

Symbol cluster_of(const Asg& group) {
  for (const char* key : {"eks:cluster-name", "alpha.eksctl.io/cluster-name", "KubernetesCluster"}) {
    if (const auto tag = group.tags.find(key); tag != group.tags.end()) return tag->second;
  }
  constexpr std::string_view kPrefix = "kubernetes.io/cluster/";
  std::vector<std::string> named;
  for (const auto& [key, value] : group.tags) {
    if (key.starts_with(kPrefix)) named.push_back(key.substr(kPrefix.size()));
  }
  return named.size() == 1 ? Symbol{named.front()} : Symbol{};
}

std::optional<std::string> drift_of(const Instance& instance, const Asg& group, int version) {
  if (auto drift = image_drift_of(group.running.at(instance.id), group)) return drift;
  const LaunchTemplateName& was = group.launched_from.at(instance.id);
  const LaunchTemplateName& now = group.launch_template;
  // One that was attached names nothing, and neither does one whose launch configuration has been deleted.
  if (was.name.empty()) return std::nullopt;
  if (was.name != (group.launch_configuration.empty() ? now.name : group.launch_configuration)) {
    if (group.overrides_template && !was.id.empty()) return std::nullopt;
    return fmt::format("it was launched from {}, which its group no longer uses", was.name);
  }
  const int own = std::atoi(was.version.c_str());
  const int pinned = std::atoi(now.version.c_str());
  // An instance that is newer than `version` only shows that we have not looked lately.
  if (own == 0 || (pinned > 0 ? own == pinned : own >= version)) return std::nullopt;
  return fmt::format("it has version {} of its launch template, not {}", own, pinned > 0 ? pinned : version);
}

std::vector<std::string> hazards_of(const Asg& group) {
  std::vector<std::string> warnings;
  const auto warn_if = [&](bool applies, std::string_view what, std::string_view remedy) {
    if (applies) warnings.push_back(fmt::format("{} {}, so AWS may end busy nodes: {}", group.name, what, remedy));
  };
  warn_if(group.rebalances, "spans zones with AZRebalance on", "suspend that process");
  warn_if(!group.protects_new_instances, "has no scale-in protection", "turn it on for new and present instances");
  warn_if(group.replaces_spot_instances, "has CapacityRebalance on", "turn it off");
  warn_if(group.limits_lifetime, "has a MaxInstanceLifetime", "clear it, and use --max-node-age");
  return warnings;
}

Asg decode_asg(Xml group) {
  const std::string unit = text_at(group, "DesiredCapacityType");
  Asg asg{.name = text_at(group, "AutoScalingGroupName"),
          .min = count_at(group, "MinSize"),
          .max = count_at(group, "MaxSize"),
          .desired = count_at(group, "DesiredCapacity"),
          .launch_configuration = text_at(group, "LaunchConfigurationName"),
          .counts_instances = unit.empty() || unit == "units",
          .being_deleted = text_at(group, "Status") == "Delete in progress",
          .protects_new_instances = text_at(group, "NewInstancesProtectedFromScaleIn") == "true",
          .replaces_spot_instances = text_at(group, "CapacityRebalance") == "true",
          .limits_lifetime = group.child("MaxInstanceLifetime").text().as_int() > 0};
  for (const Xml zone : members(group, "AvailabilityZones")) asg.zones.emplace_back(zone.child_value());
  for (const Xml tag : members(group, "Tags")) asg.tags[text_at(tag, "Key")] = text_at(tag, "Value");
  for (const Xml instance : members(group, "Instances")) {
    const std::string id = text_at(instance, "InstanceId");
    if (const auto state = state_of(text_at(instance, "LifecycleState"))) {
      asg.instances.push_back({id, fmt::format("aws:///{}/{}", text_at(instance, "AvailabilityZone"), id), {}, *state});
    }
    asg.running[id] = {text_at(instance, "InstanceType"), text_at(instance, "ImageId")};
    const Xml made_from = instance.child("LaunchTemplate");
    asg.launched_from[id] = made_from ? decode_template_name(made_from)
                                      : LaunchTemplateName{.name = text_at(instance, "LaunchConfigurationName")};
  }

  const Xml mixed = group.first_element_by_path("MixedInstancesPolicy/LaunchTemplate/LaunchTemplateSpecification");
  asg.launch_template = decode_template_name(mixed.empty() ? group.child("LaunchTemplate") : mixed);
  decode_overrides(group, asg);

  asg.rebalances = asg.zones.size() > 1;
  for (const Xml process : members(group, "SuspendedProcesses")) {
    if (text_at(process, "ProcessName") == "AZRebalance") asg.rebalances = false;
    if (text_at(process, "ProcessName") == "Launch") asg.launch_suspended = true;
  }
  return asg;
}

LaunchActivity decode_launch_activity(Xml activities) {
  LaunchActivity launches;
  std::optional<Time> last_success;
  for (const Xml activity : activities.children("member")) {
    const std::string description = text_at(activity, "Description");
    if (description.starts_with("Terminating")) continue;
    const std::string status = text_at(activity, "StatusCode");
    const std::optional<Time> began = parse_time(text_at(activity, "StartTime"));
    if (status == "Successful") {
      last_success = std::max(last_success, began);
    } else if (status == "Failed") {
      if (!began || (launches.failure && *began <= launches.failure->began)) continue;
      launches.failure = {*began, text_at(activity, "StatusMessage")};
    } else if (status != "Cancelled") {
      launches.in_flight.push_back(description);  // AWS has a dozen words for that, and adds more
    }
  }
  if (launches.failure && last_success > launches.failure->began) launches.failure.reset();
  return launches;
}

Image decode_image(Xml image) {
  return {text_at(image, "architecture").starts_with("arm64") ? "arm64" : "amd64",
          text_at(image, "platform") == "windows" ? "windows" : "linux"};
}

Launch decode_launch_configuration(Xml configuration) {
  std::map<std::string, int> disks;
  for (const Xml disk : members(configuration, "BlockDeviceMappings")) {
    disks[text_at(disk, "DeviceName")] = disk.first_element_by_path("Ebs/VolumeSize").text().as_int();
  }
  return {.instance_types = {text_at(configuration, "InstanceType")},
          .disk_bytes = kubelet_disk(disks),
          .image = text_at(configuration, "ImageId")};
}

Launch decode_launch_template(Xml data) {
  std::map<std::string, int> disks;
  for (const Xml disk : items(data, "blockDeviceMappingSet")) {
    disks[text_at(disk, "deviceName")] = disk.first_element_by_path("ebs/volumeSize").text().as_int();
  }
  Launch launch{.disk_bytes = kubelet_disk(disks), .image = text_at(data, "imageId")};
  if (const std::string type = text_at(data, "instanceType"); !type.empty()) launch.instance_types = {type};
  if (const Xml needs = data.child("instanceRequirements")) {
    launch.least = decode_requirements(needs, kInLaunchTemplate);
  }
  return launch;
}

MachineType decode_instance_type(Xml type) {
  MachineType machine{text_at(type, "instanceType"), count_at(type, "vCpuInfo/defaultVCpus"),
                      count_at(type, "memoryInfo/sizeInMiB") * kMiB};
  for (const Xml arch : items(type, "processorInfo/supportedArchitectures")) {
    if (std::string_view{arch.child_value()}.starts_with("arm64")) machine.arch = "arm64";
  }
  std::int64_t gpus = 0;
  for (const Xml gpu : items(type, "gpuInfo/gpus")) {
    if (text_at(gpu, "manufacturer") == "NVIDIA") gpus += count_at(gpu, "count");
  }
  machine.gpus.count = static_cast<int>(std::min<std::int64_t>(gpus, INT32_MAX));
  // Pods get addresses only from the first of several network cards.
  const Xml network = type.child("networkInfo");
  const Xml card = network.first_element_by_path("networkCards/item");
  set_pod_limits(machine, count_at(card.empty() ? network : card, "maximumNetworkInterfaces"),
                 count_at(network, "ipv4AddressesPerInterface"));
  return machine;
}

}  // namespace stepdown::aws
