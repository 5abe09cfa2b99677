#include "controller/providers/aws/describer.hpp"

#include <fmt/ranges.h>

#include "controller/providers/aws/template_node.hpp"
#include "core/machine/amazon.hpp"

namespace stepdown::aws {

GroupTemplate Describer::template_of(const Asg& group, const std::stop_token& stop) {
  const Launch launch = api_.launch_of(group, stop);
  const Launch& choice = group.overrides.least || !group.overrides.instance_types.empty() ? group.overrides : launch;
  Machines machines{.disk_bytes = launch.disk_bytes};
  bool partial = false;

  for (const std::string& name : choice.instance_types) {
    machines.types.push_back(estimate_instance_type(name).value_or(MachineType{name}));
  }
  if (!choice.instance_types.empty()) {
    try_call([&] { machines.types = api_.instance_types(choice.instance_types, stop); },
             "instance types are sized by their names and by tags: DescribeInstanceTypes", partial);
  }
  if (choice.least) machines.types.push_back(*choice.least);
  if (launch.image.starts_with("ami-")) {  // and not an SSM parameter
    try_call([&] { machines.image = api_.image(launch.image, stop); },
             "only EKS and tags tell an image's system and architecture: DescribeImages", partial);
  }

  std::optional<JsonReply> eks;
  const auto cluster = group.tags.find("eks:cluster-name");
  const auto name = group.tags.find("eks:nodegroup-name");
  if (cluster != group.tags.end() && name != group.tags.end()) {
    // A private cluster may have no route to EKS, and each group would wait for the same time-out.
    bool unreachable = Steady::now() < eks_unreachable_until_.load();
    if (!unreachable) {
      try_call([&] { eks = api_.eks_node_group(cluster->second, name->second, stop); },
               "only tags give a managed node group's labels and taints: DescribeNodegroup", unreachable);
      if (unreachable) eks_unreachable_until_ = Steady::now() + 30s;
    }
    partial = partial || unreachable;
  }
  if (eks) machines.node_group = (*eks)["nodegroup"];

  for (std::string& warning : skipped_tags(group, machines.node_group)) warnings_.give(std::move(warning));
  return {.template_node = template_node_of(group, machines),
          .describes_taints = eks.has_value(),
          .version = launch.version,
          .partial = partial};
}

std::string Describer::source_of(const Asg& group) {
  const MachineType least = group.overrides.least.value_or(MachineType{});
  return fmt::format("{} {} {} {} {} {} {} {} {}", group.launch_configuration, group.launch_template.id,
                     group.launch_template.version, group.overrides.instance_types, least.cores, least.memory_bytes,
                     least.gpus.count, group.zones, group.tags);
}

void Describer::try_call(const std::function<void()>& call, std::string_view cost, bool& partial) {
  try {
    call();
  } catch (const CloudError& error) {
    if (error.code != "cancelled") warnings_.give(fmt::format("{}: {}", cost, error.code));
    partial = partial || error.error_class != ErrorClass::Refused;
  } catch (const Error& error) {
    warnings_.give(fmt::format("{}: {}", cost, error.what()));
  }
}

}  // namespace stepdown::aws
