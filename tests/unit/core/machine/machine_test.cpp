#include "core/machine/amazon.hpp"
#include "core/machine/google.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

MachineSpec machine(int cores, std::int64_t mib, std::string zone = "us-central1-a") {
  return {.type = {"n1-test", cores, mib * kMiB}, .zone = std::move(zone)};
}

TEST_CASE("GKE's reserves, from the smallest machine to a large one") {
  struct Row {
    int cores;
    std::int64_t mib;
    Quantity cpu_reserved, kernel, allocatable;
    std::int64_t kernel_of_cos;
  };
  for (const Row& row : std::vector<Row>{
           {1, 600, "60m"_q, "25.375Mi"_q, "219.625Mi"_q, 36097228},
           {1, 3840, "60m"_q, "140Mi"_q, "2640Mi"_q, 162235678},
           {2, 7680, "70m"_q, "200Mi"_q, "5644Mi"_q, 232196669},
           {4, 16384, "80m"_q, "336Mi"_q, "13325Mi"_q, 382386307},
           {8, 32768, "90m"_q, "592Mi"_q, "28470Mi"_q, 680886534},
           {16, 65536, "110m"_q, "1104Mi"_q, "58760Mi"_q, 1277886988},
           {64, 262144, "230m"_q, "4176Mi"_q, "245866Mi"_q, 4638900224},
       }) {
    CAPTURE(row.mib);
    const Node node = gke_node(machine(row.cores, row.mib));
    CHECK(node.capacity.cpu - node.allocatable.cpu == row.cpu_reserved);
    CHECK(node.capacity.memory == Quantity::units(row.mib * kMiB) - row.kernel);
    CHECK(node.allocatable.memory == row.allocatable);
    CHECK(node.allocatable.pods == "110"_q);
    CHECK(node.allocatable.ephemeral_storage.is_zero());
    CHECK(gce_node(machine(row.cores, row.mib), {}).allocatable.memory.to_units() ==
          row.mib * kMiB - row.kernel_of_cos);
  }
}

TEST_CASE("a reserve larger than the machine leaves nothing, not less than nothing") {
  CHECK(gke_node(machine(1, 200)).allocatable.memory.is_zero());
  CHECK(gke_node(machine(1, 1)).capacity.memory.is_zero());
}

TEST_CASE("a boot disk gives ephemeral storage") {
  MachineSpec spec = machine(4, 16384);
  spec.disk_bytes = 100 * kGiB;
  const Node node = gke_node(spec);
  CHECK(node.capacity.ephemeral_storage == "101136648372"_q);
  CHECK(node.allocatable.ephemeral_storage == "101136648372"_q - "41Gi"_q - "10113664838"_q);
  CHECK(gce_node(spec, {.local_ssds = 2}).capacity.ephemeral_storage == "735Gi"_q);
}

TEST_CASE("labels come under both their keys, and may be repeated but not contradicted") {
  MachineSpec spec = machine(4, 16384);
  spec.labels = {{"team", "ci"}, {kZoneLabel, "us-central1-a"}};
  const Labels labels = gke_node(spec).labels;
  CHECK(labels.get("team") == "ci");
  CHECK(labels.get("topology.kubernetes.io/region") == "us-central1");
  CHECK(labels.get("failure-domain.beta.kubernetes.io/region") == "us-central1");

  spec.labels[kArchLabel] = "arm64";
  CHECK_THROWS_WITH((void)gke_node(spec),
                    R"(the label kubernetes.io/arch is given as "arm64", but this machine has "amd64")");
  CHECK(gce_node(spec, {}).labels.get(kArchLabel) == "amd64");
}

TEST_CASE("an incomplete spec says what it lacks") {
  CHECK_THROWS_WITH((void)gke_node(machine(0, 1024)), doctest::Contains("cpu"));
  CHECK_THROWS_WITH((void)gke_node(machine(1, 0)), doctest::Contains("memory"));
  CHECK_THROWS_WITH((void)ec2_node(machine(1, 1024, "")), doctest::Contains("zone"));
}

TEST_CASE("custom machine types spell out their size") {
  CHECK(custom_machine_type("custom-6-23040")->cores == 6);
  CHECK(custom_machine_type("n2-custom-8-65536-ext")->memory_bytes == 64 * kGiB);
  CHECK(custom_machine_type("e2-custom-small-2048")->cores == 2);
  for (const char* name : {"n2-standard-8", "custom-8", "custom-x-1024", "custom-2-99999999999"}) {
    CHECK_FALSE(custom_machine_type(name));
  }
}

TEST_CASE("EKS's reserve follows the pod limit") {
  MachineSpec spec = machine(8, 32768, "us-east-1a");
  set_pod_limits(spec.type, 4, 15);
  spec.disk_bytes = 20 * kGiB;
  const Node node = ec2_node(spec);
  CHECK(node.capacity.memory == "32210Mi"_q);
  CHECK(node.capacity - node.allocatable == Resources{"90m"_q, "893Mi"_q + "100Mi"_q, "3Gi"_q});
  CHECK(ec2_node(spec, {{kPods, "110"_q}}).allocatable.memory == "32210Mi"_q - "1565Mi"_q);
}

TEST_CASE("EKS's ceiling on pods does not lower its reserve") {
  const auto large = [](int cores, int interfaces, int addresses_each) {
    MachineSpec spec = machine(cores, 32768, "us-east-1a");
    set_pod_limits(spec.type, interfaces, addresses_each);
    return ec2_node(spec);
  };
  const Node node = large(16, 8, 30);
  CHECK(node.capacity.pods == "110"_q);
  CHECK(node.capacity.memory - node.allocatable.memory == "2829Mi"_q + "100Mi"_q);
  CHECK(large(96, 15, 50).capacity.pods == "250"_q);
}

TEST_CASE("the usual instance types' names imply their size") {
  const auto size = [](const char* name) {
    const auto type = estimate_instance_type(name);
    return type ? fmt::format("{} {} {}", type->cores, type->memory_bytes / kMiB, type->arch) : "unknown";
  };
  CHECK(size("m5.xlarge") == "4 16384 amd64");
  CHECK(size("c7gd.12xlarge") == "48 98304 arm64");
  CHECK(size("r6g.medium") == "1 8192 arm64");
  CHECK(size("t3.micro") == "2 1024 amd64");
  for (const char* name : {"g5.xlarge", "c4.large", "m5.metal", "mac1.metal", "trn1.2xlarge", "m5", "."}) {
    CHECK(size(name) == "unknown");
  }
}

TEST_CASE("an AWS zone names its region") {
  CHECK(aws_region("us-east-1a") == "us-east-1");
  CHECK(aws_region("us-gov-west-1b") == "us-gov-west-1");
  CHECK(aws_region("us-west-2-lax-1a") == "us-west-2");
}

}  // namespace
}  // namespace stepdown
