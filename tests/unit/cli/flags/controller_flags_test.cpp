#include "cli/flags/controller_flags.hpp"

#include "cli/flags/parse.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

// The provider is named, and never made.
ControllerOptions options_of(std::vector<std::string> arguments) {
  ControllerFlags flags;
  Command command{.run = [] {}};
  flags.add_to(command);
  command.settle(*parse_command_line(command, std::move(arguments)).command);
  return flags.options();
}

Policy policy_of(std::vector<std::string> arguments) { return options_of(std::move(arguments)).policy; }

TEST_CASE("the provider, --retire-nodes and --dry-run decide the role") {
  CHECK(options_of({}).role() == ControllerRole::Observe);
  CHECK(options_of({"--retire-nodes"}).role() == ControllerRole::Steer);
  CHECK(options_of({"--retire-nodes", "--dry-run"}).role() == ControllerRole::Observe);
  CHECK(options_of({"--cloud-provider=clusterapi"}).role() == ControllerRole::Scale);
  CHECK(options_of({"--cloud-provider=clusterapi", "--dry-run"}).role() == ControllerRole::Observe);

  CHECK(policy_of({"--cloud-provider=clusterapi"}).down.retire);
  CHECK_FALSE(policy_of({"--retire-nodes=false", "--cloud-provider=clusterapi"}).down.retire);
}

TEST_CASE("only a controller that scales goes by Cluster Autoscaler's names") {
  const auto names_with = [](const char* flag) {
    const ControllerOptions options = options_of(
        {"--cloud-provider=clusterapi", "--leader-elect-resource-name=a", "--status-config-map-name=b", flag});
    return fmt::format("{} {} {}", options.lease_name(), options.status_name(), options.reporting().component);
  };
  CHECK(names_with("--dry-run=false") == "a b cluster-autoscaler");
  CHECK(names_with("--dry-run") == "stepdown-controller stepdown-status stepdown");
}

TEST_CASE("beside an autoscaler that keeps running, the controller has names of its own") {
  const auto names_with = [](std::vector<std::string> arguments) {
    const ControllerOptions options = options_of(std::move(arguments));
    return fmt::format("{} {} {}", options.ignore_autoscaler_lease, options.lease_name(), options.status_name());
  };
  const std::string own = "true stepdown-autoscaler stepdown-autoscaler-status";
  CHECK(names_with({"--cloud-provider=gke"}) == own);
  CHECK(names_with({"--cloud-provider=aws", "--ignore-cluster-autoscaler-lease"}) == own);
  CHECK(names_with({"--cloud-provider=gke", "--namespace=ci"}) == "true cluster-autoscaler cluster-autoscaler-status");
  CHECK(names_with({"--cloud-provider=gce"}) == "false cluster-autoscaler cluster-autoscaler-status");
}

TEST_CASE("a flag of two providers suits both, and no other") {
  CHECK_NOTHROW(options_of({"--cloud-provider=gce", "--regional"}));
  CHECK_NOTHROW(options_of({"--cloud-provider=gke", "--regional"}));
  CHECK_THROWS_WITH(options_of({"--cloud-provider=aws", "--regional"}), "--regional needs --cloud-provider=gce or gke");
}

TEST_CASE("the arguments of Cluster Autoscaler's Helm chart parse unchanged") {
  for (const char* groups :
       {"--nodes=1:10:ci-builds",
        "--node-group-auto-discovery=asg:tag=k8s.io/cluster-autoscaler/enabled,k8s.io/cluster-autoscaler/prod"}) {
    const ControllerOptions options = options_of(
        {"--cloud-provider=aws", "--namespace=autoscaling", groups, "--logtostderr=true", "--stderrthreshold=info",
         "--v=4", "--balance-similar-node-groups", "--skip-nodes-with-system-pods=false", "--expander=priority"});
    CHECK(options.role() == ControllerRole::Scale);
    CHECK(options.lease_name() == "cluster-autoscaler");
    CHECK(options.policy.home_namespace == "autoscaling");
    CHECK(options.policy.up.balance.enabled);
    CHECK_FALSE(options.policy.down.drain.skip_system_pods);
  }
}

TEST_CASE("each old spelling has its old effect") {
  CHECK(policy_of({"--scale-down-delay=7m"}).down.delay_after_add == 7min);
  CHECK(policy_of({"--scale-down-trial-interval=7m"}).down.delay_after_failure == 7min);
  CHECK(policy_of({"--max-grateful-termination-sec=7"}).down.removal.bands == std::vector<DrainBand>{{0, 7s}});
  CHECK_FALSE(policy_of({"--verify-unschedulable-pods=false"}).up.verify_pods);
  CHECK(policy_of({"--ignore-taint=a", "--startup-taint=b"}).cluster.startup_taints == std::vector<Symbol>{"a", "b"});

  const ClusterPolicy cluster = policy_of({"--unregistered-node-removal-time=7m"}).cluster;
  CHECK(cluster.unregistered_time == 7min);
  CHECK(cluster.provision_time == 15min);
}

TEST_CASE("--max-empty-bulk-delete is not capped by a default that came after it") {
  const auto limits = [](std::vector<std::string> arguments) {
    const ScaleDownPolicy policy = policy_of(std::move(arguments)).down;
    return std::pair{policy.max_empty_parallelism, policy.max_parallelism};
  };
  CHECK(limits({"--max-empty-bulk-delete=3"}) == std::pair{3, 10});
  CHECK(limits({"--max-empty-bulk-delete=50"}) == std::pair{50, 50});
  CHECK(limits({"--max-empty-bulk-delete=50", "--max-scale-down-parallelism=20"}) == std::pair{50, 20});
}

TEST_CASE("drain bands are sorted, and limits have their units") {
  CHECK(policy_of({"--drain-priority-config=1000:20,-5:60"}).down.removal.bands ==
        std::vector<DrainBand>{{-5, 60s}, {1000, 20s}});

  const ResourceLimits limits =
      policy_of({"--cores-total=8:64", "--memory-total=0:256", "--gpu-total=l4:0:4"}).cluster.limits;
  CHECK(limits.min.get(kCpu) == "8"_q);
  CHECK(limits.max.get(kCpu) == "64"_q);
  CHECK(limits.max.get(kMemory) == "256Gi"_q);
  CHECK(limits.max.get("l4") == "4"_q);
}

}  // namespace
}  // namespace stepdown
