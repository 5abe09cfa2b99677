#include "controller/providers/aws/aws.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "controller/providers/aws/scaler.hpp"
#include "controller/providers/aws/selection.hpp"
#include "controller/providers/aws/template_node.hpp"
#include "controller/providers/cloud/advice.hpp"
#include "controller/providers/cloud/group_templates.hpp"
#include "controller/providers/cloud/polling.hpp"
#include "core/model/overloaded.hpp"

namespace stepdown::aws {
namespace {

class AwsCloud final : public Cloud {
 public:
  explicit AwsCloud(const ProviderSettings& settings)
      : selection_(Selection::parse(settings.nodes, settings.auto_discovery)),
        endpoints_(settings.cloud_config.empty() ? IniFile{} : read_ini(settings.cloud_config)),
        may_write_(settings.may_write) {}

  CloudView read(const std::stop_token& stop) override {
    // Finding the region may take a call. No command comes before the first view.
    if (!api_) scaler_.emplace(api_.emplace(endpoints_, find_region(stop), may_write_));

    CloudView view{.gpu_label = "k8s.amazonaws.com/accelerator"};
    for (const auto& [name, asg] : describe(stop)) {
      const std::optional<NodeRange> bounds = selection_.bounds_of(asg);
      if (!bounds || asg.being_deleted) continue;
      if (!asg.counts_instances) {
        warnings_.give(fmt::format("leaving {} alone: its capacity is weighted, not a count of instances", name));
        continue;
      }
      if (asg.rebalances) {
        warnings_.give(
            fmt::format("{} spans zones with AZRebalance on, so AWS may end busy nodes: suspend that process", name));
      }
      const auto make_template = [this, copy = asg, stop] { return template_of(copy, stop); };
      view.groups.push_back({name, bounds->min, bounds->max, asg.desired, instances_of(asg, stop),
                             templates_.get(name, source_of(asg), make_template).template_node, options_of(asg)});
    }
    if (view.groups.empty()) warnings_.give("found no node group to scale");
    return view;
  }

  Outcome apply(const CloudCommand& command, const std::stop_token& stop) override {
    return match(
        command, [&](const Resize& resize) { return scaler_.value().resize(resize, stop); },
        [&](const DeleteInstance& deletion) { return scaler_.value().delete_instance(deletion, stop); },
        [](const auto&) { return unsupported_command(); });
  }

 private:
  std::map<std::string, Asg> describe(const std::stop_token& stop) {
    std::vector<std::string> names;
    for (const NodeRange& range : selection_.named) names.push_back(range.name);
    std::map<std::string, Asg> groups;
    for (const Asg& asg : api_->groups_named(names, stop)) groups[asg.name] = asg;
    for (const Asg& asg : api_->groups_tagged(selection_.tags, stop)) groups[asg.name] = asg;
    for (const NodeRange& range : selection_.named) {
      const auto found = groups.find(range.name);
      if (found == groups.end()) {
        warnings_.give(fmt::format("there is no Auto Scaling group {}", range.name));
      } else if (const Asg& asg = found->second; selection_.bounds_of(asg) != range) {
        warnings_.give(
            fmt::format("{} allows only {} to {} instances, whatever --nodes says", asg.name, asg.min, asg.max));
      }
    }
    return groups;
  }

  std::vector<Instance> instances_of(const Asg& asg, const std::stop_token& stop) {
    std::vector<Instance> instances = asg.instances;
    try {
      std::ranges::move(scaler_->failed_launches(asg, stop), std::back_inserter(instances));
    } catch (const CloudError& error) {
      if (error.error_class != ErrorClass::Refused) throw;
      warnings_.give(fmt::format("failed launches show only as time-outs: DescribeScalingActivities: {}", error.code));
    }
    return instances;
  }

  static std::string source_of(const Asg& asg) {
    const MachineType least = asg.overrides.least.value_or(MachineType{});
    return fmt::format("{} {} {} {} {} {} {} {}", asg.launch_configuration, asg.launch_template.id,
                       asg.launch_template.version, asg.overrides.instance_types, least.cores, least.memory_bytes,
                       asg.zones, asg.tags);
  }

  GroupTemplate template_of(const Asg& asg, const std::stop_token& stop) {
    const Launch launch = api_->launch_of(asg, stop);
    const Launch& choice = asg.overrides.least || !asg.overrides.instance_types.empty() ? asg.overrides : launch;
    std::vector<MachineType> types;
    if (!choice.instance_types.empty()) types = api_->instance_types(choice.instance_types, stop);
    if (choice.least) types.push_back(*choice.least);
    const std::optional<JsonReply> eks = eks_node_group(asg, stop);
    return {template_node_of(asg, types, launch.disk_bytes, eks ? (*eks)["nodegroup"] : Json{})};
  }

  std::optional<JsonReply> eks_node_group(const Asg& asg, const std::stop_token& stop) {
    const auto cluster = asg.tags.find("eks:cluster-name");
    const auto name = asg.tags.find("eks:nodegroup-name");
    if (cluster == asg.tags.end() || name == asg.tags.end()) return std::nullopt;
    try {
      return api_->eks_node_group(cluster->second, name->second, stop);
    } catch (const CloudError& error) {
      if (error.error_class != ErrorClass::Refused) throw;
      warnings_.give(fmt::format("only tags give {} labels and taints: DescribeNodegroup: {}", asg.name, error.code));
      return std::nullopt;
    }
  }

  Selection selection_;
  Endpoints endpoints_;
  std::function<bool()> may_write_;
  std::optional<Api> api_;
  std::optional<Scaler> scaler_;
  OneTimeWarnings warnings_;
  GroupTemplates templates_;  // last: its threads use the rest
};

}  // namespace

std::unique_ptr<Provider> make_provider(const ProviderSettings& settings) {
  return poll(std::make_unique<AwsCloud>(settings), settings.scan_interval);
}

MachineType look_up_instance_type(const std::string& name, const std::string& region) {
  return Api{Endpoints{{}}, region}.instance_types({name}, {}).front();
}

}  // namespace stepdown::aws
