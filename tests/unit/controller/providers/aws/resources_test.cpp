#include "controller/providers/aws/resources.hpp"

#include "controller/providers/aws/credentials.hpp"
#include "controller/providers/aws/selection.hpp"
#include "controller/providers/aws/template_node.hpp"
#include "controller/providers/cloud/json_reply.hpp"
#include "core/machine/amazon.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown::aws {
namespace {

const std::string kTag = "k8s.io/cluster-autoscaler/node-template/";
const MachineType kLarge{"m5.large", 2, 8 * kGiB, "amd64", {}, 29};

QueryReply xml(std::string_view content) { return {"X", fmt::format("<XResponse>{}</XResponse>", content)}; }

Asg group(std::string_view fields) {
  return decode_asg(
      xml(fmt::format("<MinSize>0</MinSize><MaxSize>5</MaxSize><DesiredCapacity>2</DesiredCapacity>{}", fields))
          .result());
}

TEST_CASE("the signature is the one that curl makes") {
  net::Request request{"POST",
                       "/",
                       {{"Host", "autoscaling.us-east-1.amazonaws.com"},
                        {"Content-Type", "application/x-www-form-urlencoded; charset=utf-8"}},
                       "Action=DescribeAutoScalingGroups&Version=2011-01-01"};
  sign(request, "/", {"id", "secret"}, {"us-east-1", "autoscaling"}, *parse_time("2025-01-01T00:00:00Z"));
  CHECK(net::find_header(request.headers, "Authorization") ==
        "AWS4-HMAC-SHA256 Credential=id/20250101/us-east-1/autoscaling/aws4_request, "
        "SignedHeaders=content-type;host;x-amz-date, "
        "Signature=bac6102bf58ae6f025fa6af6dbaeb8d45f7e70b7cf4b0592940a4995a5608a1d");
}

TEST_CASE("a container's token goes in the clear only to a local agent") {
  const auto allowed = [](const char* url) { return may_serve_credentials(net::Url::parse(url)); };
  CHECK(allowed("http://127.0.0.9:80/x"));
  CHECK(allowed("http://[fd00:ec2::23]/v1/credentials"));
  CHECK(allowed("https://example.com/x"));
  CHECK_FALSE(allowed("http://127.example.com/x"));
}

TEST_CASE("a reply that is not the API's is an error, not an empty list") {
  CHECK_THROWS_AS(QueryReply("X", "<html>Sign in</html>"), Error);
  CHECK_THROWS_AS(QueryReply("X", "<XResponse><XResult>"), Error);
  CHECK_THROWS_WITH((void)decode_asg(xml("").result()), doctest::Contains("MinSize"));
}

TEST_CASE("each service's errors are understood") {
  CHECK(read_api_error(
            {503, {}, "<Response><Errors><Error><Code>RequestLimitExceeded</Code></Error></Errors></Response>"})
            .error_class == ErrorClass::Throttled);
  CHECK(read_api_error({403, {{"x-amzn-errortype", "ExpiredTokenException:http://x"}}, "{}"}).error_class ==
        ErrorClass::Expired);
  CHECK(read_api_error({500, {}, "<ErrorResponse><Error><Code>ResourceContention</Code></Error></ErrorResponse>"})
            .error_class == ErrorClass::Unavailable);
}

TEST_CASE("instances on standby are not the group's to scale") {
  std::string members;
  for (const char* state : {"Pending:Wait", "InService", "Standby", "Terminating:Wait", "Warmed:Pending"}) {
    members += fmt::format(
        "<member><InstanceId>{0}</InstanceId><AvailabilityZone>z</AvailabilityZone>"
        "<LifecycleState>{0}</LifecycleState></member>",
        state);
  }
  const std::vector<Instance> instances = group("<Instances>" + members + "</Instances>").instances;
  REQUIRE(instances.size() == 3);
  CHECK(instances[0].state == InstanceState::Creating);
  CHECK(instances[1] == Instance{"InService", "aws:///z/InService"});
  CHECK(instances[2].state == InstanceState::Deleting);
}

TEST_CASE("a group rebalances if it spans zones and has not suspended that") {
  const std::string zones = "<AvailabilityZones><member>a</member><member>b</member></AvailabilityZones>";
  CHECK(group(zones).rebalances);
  CHECK_FALSE(group("").rebalances);
  CHECK_FALSE(
      group(zones + "<SuspendedProcesses><member><ProcessName>AZRebalance</ProcessName></member></SuspendedProcesses>")
          .rebalances);
}

TEST_CASE("mixed instances give types or least sizes, and weights are noticed") {
  const auto mixed = [](std::string_view entry) {
    return group(
        fmt::format("<MixedInstancesPolicy><LaunchTemplate><Overrides><member>{}</member></Overrides>"
                    "</LaunchTemplate></MixedInstancesPolicy>",
                    entry));
  };
  CHECK(mixed("<InstanceType>t</InstanceType><WeightedCapacity>1</WeightedCapacity>").counts_instances);
  CHECK_FALSE(mixed("<InstanceType>t</InstanceType><WeightedCapacity>4</WeightedCapacity>").counts_instances);
  CHECK(mixed("<InstanceRequirements><VCpuCount><Min>4</Min></VCpuCount><MemoryMiB><Min>8192</Min></MemoryMiB>"
              "</InstanceRequirements>")
            .overrides.least->memory_bytes == 8 * kGiB);
}

TEST_CASE("the kubelet's disk is the root device, except on Bottlerocket") {
  const auto disk = [](int first, int second) {
    constexpr std::string_view kItem =
        "<item><deviceName>/dev/{}</deviceName><ebs><volumeSize>{}</volumeSize></ebs></item>";
    return decode_launch_template(xml("<blockDeviceMappingSet>" + fmt::format(kItem, "xvda", first) +
                                      fmt::format(kItem, "xvdb", second) + "</blockDeviceMappingSet>")
                                      .result())
               .disk_bytes /
           kGiB;
  };
  CHECK(disk(20, 500) == 20);
  CHECK(disk(4, 500) == 500);
}

TEST_CASE("tags and EKS shape the template node, and EKS wins") {
  const Asg asg{.zones = {"us-east-1a", "us-east-1b"},
                .tags = {{kTag + "label/team", "ci"},
                         {kTag + "label/kubernetes.io/arch", "arm64"},
                         {kTag + "taint/ci", "old:NoExecute"},
                         {kTag + "taint/y", ":NoSchedule"},
                         {kTag + "resources/example.com/fuse", "1"},
                         {kTag + "autoscaling-options/scaledownunneededtime", "2m"}}};
  const JsonReply eks{R"({"labels": {"team": "web", "tier": "1"}, "diskSize": 20,
                          "tags": {"k8s.io/cluster-autoscaler/node-template/resources/example.com/fuse": "2"},
                          "taints": [{"key": "ci", "effect": "NO_SCHEDULE"}, {"key": "x", "effect": "NO_EXECUTE"}]})"};
  const NodePtr node = template_node_of(asg, {.types = {kLarge}, .node_group = eks.root()});
  CHECK(node->labels.get("team") == "web");
  CHECK(node->labels.get("tier") == "1");
  CHECK(node->labels.get(kArchLabel) == "arm64");
  CHECK(node->labels.get(kZoneLabel) == "us-east-1a");
  CHECK(node->taints == parse_taints("ci:NoSchedule,x:NoExecute,y:NoSchedule"));
  CHECK(node->allocatable.get("example.com/fuse") == "2"_q);
  CHECK(node->allocatable.ephemeral_storage == "17Gi"_q);
  CHECK(options_of(asg).unneeded_time == 2min);
}

TEST_CASE("a tag that cannot be read is skipped, with a warning") {
  const Asg asg{.zones = {"us-east-1a"},
                .tags = {{kTag + "taint/eksctl", "true"},
                         {kTag + "taint/guide", "NoSchedule"},
                         {kTag + "resources/memory", "lots"},
                         {kTag + "resources/cpu", "-1"}}};
  CHECK(*template_node_of(asg, {{kLarge}}) == *template_node_of({.zones = asg.zones}, {{kLarge}}));
  CHECK(skipped_tags(asg, {}).size() == 4);
}

TEST_CASE("a resource tag is allocatable, and kOps reserves nothing") {
  const auto allocatable = [](Tags tags) {
    return template_node_of({.zones = {"us-east-1a"}, .tags = std::move(tags)}, {{kLarge}})->allocatable;
  };
  CHECK(allocatable({{kTag + "resources/memory", "8100Mi"}}).memory == "8100Mi"_q);
  CHECK(allocatable({{"kops.k8s.io/instancegroup", "ci"}}) == Resources{"2"_q, "7952Mi"_q, {}, "110"_q});
}

TEST_CASE("a type that is known only by name needs its size in tags") {
  Asg asg{.zones = {"us-east-1a"}};
  const Machines machines{.types = {MachineType{"g5.xlarge"}}};
  CHECK_THROWS_WITH((void)template_node_of(asg, machines), doctest::Contains("size of g5.xlarge is unknown"));
  asg.tags = {{kTag + "resources/cpu", "3500m"}, {kTag + "resources/memory", "14Gi"}};
  CHECK(template_node_of(asg, machines)->allocatable.cpu == "3500m"_q);
}

TEST_CASE("a Windows node has addresses for its pods, however we learn that it is one") {
  MachineType type = kLarge;
  set_pod_limits(type, 3, 10);
  const Asg plain{.zones = {"us-east-1a"}};
  const Asg tagged{.zones = plain.zones, .tags = {{kTag + "label/kubernetes.io/os", "windows"}}};
  const JsonReply eks{R"({"amiType": "WINDOWS_CORE_2022_x86_64"})"};
  const Image image = decode_image(xml("<platform>windows</platform>").result());
  for (const NodePtr& node : {template_node_of(tagged, {{type}}), template_node_of(plain, {{type}, 0, image}),
                              template_node_of(plain, {{type}, 0, {}, eks.root()})}) {
    CHECK(node->labels.get(kOsLabel) == "windows");
    CHECK(node->allocatable.get("vpc.amazonaws.com/PrivateIPv4Address") == "9"_q);
  }
}

TEST_CASE("instance requirements may be 0, count GPUs, and leave the architecture to the image") {
  const auto node_for = [](std::string_view needs) {
    const Launch launch =
        decode_launch_template(xml(fmt::format("<instanceRequirements>{}</instanceRequirements>", needs)).result());
    const Image image = decode_image(xml("<architecture>arm64</architecture>").result());
    return template_node_of({.zones = {"us-east-1a"}}, {{launch.least.value()}, 0, image});
  };
  const auto gpus = [&](std::string_view needs) { return node_for(needs)->capacity.get(kNvidiaGpu).to_units(); };
  CHECK(node_for("<vCpuCount><min>0</min></vCpuCount>")->labels.get(kArchLabel) == "arm64");
  CHECK(gpus("") == 0);
  CHECK(gpus("<acceleratorTypeSet><item>gpu</item></acceleratorTypeSet>") == 1);
  CHECK(gpus("<acceleratorCount><min>4</min></acceleratorCount>") == 4);
  CHECK(gpus("<acceleratorCount><min>4</min></acceleratorCount>"
             "<acceleratorManufacturerSet><item>amd</item></acceleratorManufacturerSet>") == 0);
}

TEST_CASE("a mixed group promises only what each of its types has") {
  const MachineType other{"g4dn.xlarge", 4, 4 * kGiB, "amd64", {"", 1}, 29};
  const NodePtr node = template_node_of({.zones = {"us-east-1a"}}, {{other, kLarge}});
  CHECK(node->allocatable == Resources{"1930m"_q, "3352Mi"_q, {}, "29"_q});
}

TEST_CASE("a launch is in flight in any state but the three final ones, and the last to end says whether they fail") {
  const auto launches = [](std::initializer_list<std::string_view> states, std::string_view instance = "") {
    std::string members;
    int second = 59;
    for (const std::string_view state : states) {
      members += fmt::format(
          "<member><Description>Launching a new EC2 instance{}</Description><StatusCode>{}</StatusCode>"
          "<StartTime>2025-01-01T00:00:{}Z</StartTime></member>",
          instance, state, second--);
    }
    return decode_launch_activity(xml(members).result());
  };
  const Asg asg{.instances = {{.id = "i-1"}}};
  CHECK(launches({"InProgress", "WaitingForSpotInstanceId", "Failed", "Cancelled", "Successful"}).unlisted(asg) == 2);
  CHECK(launches({"PreInService"}, ": i-1").unlisted(asg) == 0);
  CHECK(launches({"PreInService"}, ": i-2").unlisted(asg) == 1);
  CHECK(launches({"Failed", "Successful"}).failure);
  CHECK_FALSE(launches({"Successful", "Failed"}).failure);
}

TEST_CASE("tags say which cluster a group joins") {
  CHECK(cluster_of({.tags = {{"eks:cluster-name", "a"}, {"kubernetes.io/cluster/b", "owned"}}}) == "a");
  CHECK(cluster_of({.tags = {{"kubernetes.io/cluster/b", "owned"}}}) == "b");
  CHECK(cluster_of({.tags = {{"kubernetes.io/cluster/a", ""}, {"kubernetes.io/cluster/b", ""}}}).empty());
  CHECK(cluster_of({.tags = {{"k8s.io/cluster-autoscaler/enabled", "true"}}}).empty());
}

TEST_CASE("each setting by which AWS may end a busy node gets a warning") {
  const std::string safe = "<NewInstancesProtectedFromScaleIn>true</NewInstancesProtectedFromScaleIn>";
  const auto warnings = [](const std::string& fields) {
    return fmt::to_string(fmt::join(hazards_of(group(fields)), ""));
  };
  CHECK(warnings(safe + "<MaxInstanceLifetime>0</MaxInstanceLifetime>").empty());
  CHECK(warnings("").find("scale-in protection") != std::string::npos);
  CHECK(warnings(safe + "<CapacityRebalance>true</CapacityRebalance>").find("CapacityRebalance") != std::string::npos);
  CHECK(warnings(safe + "<MaxInstanceLifetime>86400</MaxInstanceLifetime>").find("Lifetime") != std::string::npos);
}

TEST_CASE("groups are selected by name, or by all the tags of all the flags") {
  const Selection selection = Selection::parse({"0:9:named"}, {"asg:tag=a,b=1", "asg:tag=c"});
  CHECK(selection.bounds_of({.name = "named", .min = 1, .max = 5}) == NodeRange{1, 5, "named"});
  CHECK(selection.bounds_of({.name = "x", .max = 3, .tags = {{"a", "any"}, {"b", "1"}, {"c", ""}}}) ==
        NodeRange{0, 3, "x"});
  CHECK_FALSE(selection.bounds_of({.tags = {{"a", ""}, {"b", "2"}, {"c", ""}}}));
  CHECK_FALSE(selection.bounds_of({.tags = {{"a", ""}, {"b", "1"}}}));
  for (const char* bad : {"asg:tag=", "asg:tag==x", "mig:namePrefix=a"}) {
    CHECK_THROWS_WITH((void)Selection::parse({}, {bad}), doctest::Contains(bad));
  }
}

}  // namespace
TEST_CASE("an instance drifts when no override that could have launched it has its image") {
  const auto drift = [](std::string_view type, std::string_view image, std::string_view other_override = "") {
    const Asg asg = group(fmt::format(
        "<Instances><member><InstanceId>i</InstanceId><LifecycleState>InService</LifecycleState>"
        "<InstanceType>{}</InstanceType><ImageId>{}</ImageId></member></Instances>"
        "<MixedInstancesPolicy><LaunchTemplate><Overrides>"
        "<member><InstanceType>m5</InstanceType><ImageId>ami-new</ImageId></member>"
        "<member><InstanceType>c5</InstanceType></member>{}</Overrides></LaunchTemplate></MixedInstancesPolicy>",
        type, image, other_override));
    return drift_of(asg.instances.at(0), asg, 0).value_or("");
  };
  CHECK(drift("m5", "ami-old") == "it runs the image ami-old, not ami-new");
  CHECK(drift("m5", "ami-new").empty());
  CHECK(drift("m5", "").empty());
  CHECK(drift("c5", "ami-old").empty());
  CHECK(drift("r5", "ami-old").empty());
  CHECK(drift("m5", "ami-old", "<member><InstanceRequirements/><ImageId>ami-old</ImageId></member>").empty());
}

}  // namespace stepdown::aws
