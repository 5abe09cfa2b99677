#include "controller/providers/aws/api.hpp"

#include <algorithm>

#include "controller/providers/cloud/paging.hpp"

namespace stepdown::aws {
namespace {

constexpr std::size_t kMaxPage = 100;
constexpr std::string_view kAutoScalingVersion = "2011-01-01";

Xml required(Xml node, const char* path, std::string_view what) {
  const Xml found = node.first_element_by_path(path);
  if (found.empty()) throw Error("AWS does not list {}", what);
  return found;
}

}  // namespace

Api::Api(Endpoints endpoints, std::string region, std::function<bool()> may_write)
    : endpoints_(std::move(endpoints)),
      region_(std::move(region)),
      may_write_(std::move(may_write)),
      credentials_([this](Stop stop) { return find_credentials(endpoints_, region_, stop); }) {}

std::vector<Asg> Api::groups_named(const std::vector<std::string>& names, Stop stop) {
  std::vector<Asg> groups;
  net::Query batch;
  for (const std::string& name : names) {
    batch.emplace_back(fmt::format("AutoScalingGroupNames.member.{}", batch.size() + 1), name);
    if (batch.size() == kMaxPage || &name == &names.back()) describe_groups(std::exchange(batch, {}), groups, stop);
  }
  return groups;
}

std::vector<Asg> Api::groups_tagged(const Tags& tags, Stop stop) {
  net::Query filters;
  for (const auto& [key, value] : tags) {
    const std::string filter = fmt::format("Filters.member.{}", filters.size() / 2 + 1);
    filters.emplace_back(filter + ".Name", value.empty() ? "tag-key" : "tag:" + key);
    filters.emplace_back(filter + ".Values.member.1", value.empty() ? key : value);
  }
  std::vector<Asg> groups;
  if (!tags.empty()) describe_groups(filters, groups, stop);
  return groups;
}

LaunchActivity Api::launch_activity(const std::string& group, Stop stop) {
  // Those in progress come first, and then the newest, so one page will do.
  const QueryReply reply =
      perform(activities_, kAutoScalingVersion, {"DescribeScalingActivities", {{"AutoScalingGroupName", group}}}, stop);
  return decode_launch_activity(reply.result().child("Activities"));
}

Launch Api::launch_of(const Asg& group, Stop stop) {
  if (const std::string& name = group.launch_configuration; !name.empty()) {
    const QueryReply reply =
        auto_scaling({"DescribeLaunchConfigurations", {{"LaunchConfigurationNames.member.1", name}}}, stop);
    return decode_launch_configuration(
        required(reply.result(), "LaunchConfigurations/member", "the launch configuration " + name));
  }
  const auto& [id, name, version] = group.launch_template;
  const net::Query which{{"LaunchTemplateId", id},
                         {"LaunchTemplateName", id.empty() ? name : ""},
                         {"LaunchTemplateVersion.1", version.empty() ? "$Default" : version}};
  const QueryReply reply = ec2({"DescribeLaunchTemplateVersions", which}, stop);
  const Xml found = required(reply.result(), "launchTemplateVersionSet/item", "the launch template " + name);
  Launch launch = decode_launch_template(required(found, "launchTemplateData", "the launch template " + name));
  launch.version = found.child("versionNumber").text().as_int();
  return launch;
}

Image Api::image(const std::string& id, Stop stop) {
  const QueryReply reply = ec2({"DescribeImages", {{"ImageId.1", id}}}, stop);
  return decode_image(required(reply.result(), "imagesSet/item", "the image " + id));
}

std::vector<MachineType> Api::instance_types(const std::vector<std::string>& names, Stop stop) {
  net::Query which;
  for (const std::string& name : names) which.emplace_back(fmt::format("InstanceType.{}", which.size() + 1), name);
  which.emplace_back("NextToken", "");
  std::vector<MachineType> listed;
  read_pages("DescribeInstanceTypes", [&](const std::string& token) {
    which.back().second = token;
    const QueryReply page = ec2({"DescribeInstanceTypes", which}, stop);
    for (const Xml type : page.result().child("instanceTypeSet").children("item")) {
      listed.push_back(decode_instance_type(type));
    }
    return text_at(page.result(), "nextToken");
  });

  std::vector<MachineType> types;
  for (const std::string& name : names) {
    const auto type = std::ranges::find(listed, name, &MachineType::name);
    if (type == listed.end()) throw Error("AWS does not list the instance type {}", name);
    types.push_back(*type);
  }
  return types;
}

JsonReply Api::eks_node_group(const std::string& cluster, const std::string& name, Stop stop) {
  const std::string path = fmt::format("/clusters/{}/node-groups/{}", net::escape(cluster), net::escape(name));
  return JsonReply{eks_.call("DescribeNodegroup", CallKind::Read, {"GET", path}, stop)};
}

void Api::set_desired_capacity(const std::string& group, int capacity, Stop stop) {
  const net::Query parameters{
      {"AutoScalingGroupName", group}, {"DesiredCapacity", std::to_string(capacity)}, {"HonorCooldown", "false"}};
  auto_scaling({"SetDesiredCapacity", parameters, CallKind::Write}, stop);
}

void Api::terminate_and_decrement(const std::string& instance, Deadline send_by, Stop stop) {
  const net::Query parameters{{"InstanceId", instance}, {"ShouldDecrementDesiredCapacity", "true"}};
  auto_scaling({"TerminateInstanceInAutoScalingGroup", parameters, CallKind::Write, send_by}, stop);
}

Endpoint Api::connect(const Service& service, EndpointOptions options) {
  const Location location = endpoints_.of(service, region_);
  options.authorize = [this, scope = Scope{location.signing_region, service.name}](net::Request& request,
                                                                                   std::string_view path, Stop stop) {
    const Credentials credentials = credentials_.get(stop);
    sign(request, path, credentials, scope, wall_now());
  };
  options.client = endpoints_.client_options();
  options.forget_credentials = [this] { credentials_.forget(); };
  options.read_api_error = read_api_error;
  options.may_write = may_write_;
  return {location.url, std::move(options)};
}

QueryReply Api::auto_scaling(Action action, Stop stop) {
  return perform(auto_scaling_, kAutoScalingVersion, std::move(action), stop);
}

QueryReply Api::ec2(Action action, Stop stop) { return perform(ec2_, "2016-11-15", std::move(action), stop); }

void Api::describe_groups(const net::Query& selection, std::vector<Asg>& groups, Stop stop) {
  net::Query parameters = selection;
  parameters.emplace_back("MaxRecords", std::to_string(kMaxPage));
  parameters.emplace_back("NextToken", "");
  read_pages("DescribeAutoScalingGroups", [&](const std::string& token) {
    parameters.back().second = token;
    const QueryReply page = auto_scaling({"DescribeAutoScalingGroups", parameters}, stop);
    for (const Xml group : required(page.result(), "AutoScalingGroups", "its groups").children("member")) {
      groups.push_back(decode_asg(group));
    }
    return text_at(page.result(), "NextToken");
  });
}

}  // namespace stepdown::aws
