#include "controller/providers/aws/resources.hpp"

#include <algorithm>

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

void decode_overrides(Xml group, Asg& asg) {
  for (const Xml entry : members(group, "MixedInstancesPolicy/LaunchTemplate/Overrides")) {
    if (const Xml needs = entry.child("InstanceRequirements")) {
      asg.overrides.least = {"", count_at(needs, "VCpuCount/Min"), count_at(needs, "MemoryMiB/Min") * kMiB};
    } else if (const std::string type = text_at(entry, "InstanceType"); !type.empty()) {
      asg.overrides.instance_types.push_back(type);
    }
    const std::string weight = text_at(entry, "WeightedCapacity");
    if (!weight.empty() && weight != "1") asg.counts_instances = false;
  }
}

}  // namespace

Asg decode_asg(Xml group) {
  const std::string unit = text_at(group, "DesiredCapacityType");
  Asg asg{.name = text_at(group, "AutoScalingGroupName"),
          .min = count_at(group, "MinSize"),
          .max = count_at(group, "MaxSize"),
          .desired = count_at(group, "DesiredCapacity"),
          .launch_configuration = text_at(group, "LaunchConfigurationName"),
          .counts_instances = unit.empty() || unit == "units",
          .being_deleted = text_at(group, "Status") == "Delete in progress"};
  for (const Xml zone : members(group, "AvailabilityZones")) asg.zones.emplace_back(zone.child_value());
  for (const Xml tag : members(group, "Tags")) asg.tags[text_at(tag, "Key")] = text_at(tag, "Value");
  for (const Xml instance : members(group, "Instances")) {
    const std::string id = text_at(instance, "InstanceId");
    if (const auto state = state_of(text_at(instance, "LifecycleState"))) {
      asg.instances.push_back({id, fmt::format("aws:///{}/{}", text_at(instance, "AvailabilityZone"), id), {}, *state});
    }
  }

  const Xml mixed = group.first_element_by_path("MixedInstancesPolicy/LaunchTemplate/LaunchTemplateSpecification");
  const Xml source = mixed.empty() ? group.child("LaunchTemplate") : mixed;
  asg.launch_template = {text_at(source, "LaunchTemplateId"), text_at(source, "LaunchTemplateName"),
                         text_at(source, "Version")};
  decode_overrides(group, asg);

  asg.rebalances = asg.zones.size() > 1;
  for (const Xml process : members(group, "SuspendedProcesses")) {
    if (text_at(process, "ProcessName") == "AZRebalance") asg.rebalances = false;
  }
  return asg;
}

std::optional<FailedLaunch> decode_failed_launch(Xml activities) {
  std::optional<FailedLaunch> latest;
  for (const Xml activity : activities.children("member")) {
    if (text_at(activity, "StatusCode") != "Failed" || text_at(activity, "Description").starts_with("Terminating"))
      continue;
    const auto began = parse_time(text_at(activity, "StartTime"));
    if (began && (!latest || *began > latest->began)) latest = {*began, text_at(activity, "StatusMessage")};
  }
  return latest;
}

Launch decode_launch_configuration(Xml configuration) {
  std::map<std::string, int> disks;
  for (const Xml disk : members(configuration, "BlockDeviceMappings")) {
    disks[text_at(disk, "DeviceName")] = disk.first_element_by_path("Ebs/VolumeSize").text().as_int();
  }
  return {.instance_types = {text_at(configuration, "InstanceType")}, .disk_bytes = kubelet_disk(disks)};
}

Launch decode_launch_template(Xml data) {
  std::map<std::string, int> disks;
  for (const Xml disk : items(data, "blockDeviceMappingSet")) {
    disks[text_at(disk, "deviceName")] = disk.first_element_by_path("ebs/volumeSize").text().as_int();
  }
  Launch launch{.disk_bytes = kubelet_disk(disks)};
  if (const std::string type = text_at(data, "instanceType"); !type.empty()) launch.instance_types = {type};
  if (const Xml needs = data.child("instanceRequirements")) {
    launch.least = {"", count_at(needs, "vCpuCount/min"), count_at(needs, "memoryMiB/min") * kMiB};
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
