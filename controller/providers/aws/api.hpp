#pragma once

#include <functional>
#include <string>
#include <vector>

#include "controller/providers/aws/credentials.hpp"
#include "controller/providers/aws/query.hpp"
#include "controller/providers/aws/resources.hpp"
#include "controller/providers/cloud/json_reply.hpp"

namespace stepdown::aws {

// Auto Scaling, EC2 and EKS in one region. Every call throws CloudError, or Error for a reply that makes no sense.
// Safe to use from any thread.
class Api {
 public:
  using Stop = const std::stop_token&;

  Api(Endpoints endpoints, std::string region, std::function<bool()> may_write = nullptr);

  [[nodiscard]] std::vector<Asg> groups_named(const std::vector<std::string>& names, Stop stop);
  // Those that have all these tags. An empty value stands for any.
  [[nodiscard]] std::vector<Asg> groups_tagged(const Tags& tags, Stop stop);
  [[nodiscard]] LaunchActivity launch_activity(const std::string& group, Stop stop);
  // From its launch template or configuration, without its overrides.
  [[nodiscard]] Launch launch_of(const Asg& group, Stop stop);
  [[nodiscard]] Image image(const std::string& id, Stop stop);
  // In the order of the names.
  [[nodiscard]] std::vector<MachineType> instance_types(const std::vector<std::string>& names, Stop stop);
  [[nodiscard]] JsonReply eks_node_group(const std::string& cluster, const std::string& name, Stop stop);

  // Neither is repeated once AWS may have acted on it.
  void set_desired_capacity(const std::string& group, int capacity, Stop stop);
  void terminate_and_decrement(const std::string& instance, Deadline send_by, Stop stop);

 private:
  Endpoint connect(const Service& service, EndpointOptions options = {});
  QueryReply auto_scaling(Action action, Stop stop);
  QueryReply ec2(Action action, Stop stop);
  void describe_groups(const net::Query& selection, std::vector<Asg>& groups, Stop stop);

  Endpoints endpoints_;
  std::string region_;
  std::function<bool()> may_write_;
  Renewing<Credentials> credentials_;
  Endpoint auto_scaling_ = connect(kAutoScaling);
  Endpoint ec2_ = connect(kEc2);
  // We can do without these two, so they get little patience, and their throttling holds back no other call.
  Endpoint activities_ = connect(kAutoScaling, {.attempts = 1, .limit = 5s, .throttle_delay = 1ms});
  Endpoint eks_ = connect(kEks, {.attempts = 2, .limit = 3s});
};

}  // namespace stepdown::aws
