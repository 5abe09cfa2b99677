#include "controller/providers/aws/template_node.hpp"
#include "controller/providers/gce/instance_template.hpp"
#include "controller/providers/gke/cluster.hpp"
#include "tests/fuzz/target.hpp"

namespace stepdown {
namespace {

void check(const Node& node) {
  for (const auto& [resource, amount] : node.allocatable.list()) {
    insist(amount >= Quantity{} && amount <= node.capacity.get(resource));
  }
}

// The input holds one reply of each kind, since a template node is made of several.
void read_as_aws(std::string_view input) {
  const aws::QueryReply reply{"Fuzz", input};
  const aws::Xml all = reply.result();
  const aws::Asg group = aws::decode_asg(all.child("Group"));
  std::ignore = aws::options_of(group);
  std::ignore = aws::decode_launch_activity(all.child("Activities")).unlisted(group);
  std::ignore = aws::cluster_of(group);
  std::ignore = aws::decode_launch_configuration(all.child("LaunchConfiguration"));
  const aws::Launch launch = aws::decode_launch_template(all.child("launchTemplateData"));
  std::vector<MachineType> types;
  for (const aws::Xml type : all.children("type")) types.push_back(aws::decode_instance_type(type));
  if (group.overrides.least) types.push_back(*group.overrides.least);
  const JsonReply node_group{aws::text_at(all, "nodegroup")};
  check(*aws::template_node_of(group, {types, launch.disk_bytes, {}, node_group.root()}));
}

void read_as_google(std::string_view input) {
  const JsonReply all{input};
  const gce::Mig mig = gce::decode_mig({"project", "us-central1-a"}, all["manager"]);
  std::ignore = gce::decode_instance(all["instance"]);
  for (const gke::Pool& pool : gke::decode_cluster(all["cluster"]).pools) std::ignore = gke::groups_of(pool, {});
  const MachineType type = gce::decode_machine_type(all["machineType"]);
  check(*gce::decode_instance_template(all["properties"], mig.name, type).template_node);
}

}  // namespace

void fuzz(std::string_view input) {
  const net::Response refusal{400, {}, std::string{input}};
  std::ignore = aws::read_api_error(refusal);
  if (input.starts_with('<')) return read_as_aws(input);
  std::ignore = gce::read_api_error(refusal);
  read_as_google(input);
}

}  // namespace stepdown
