#include "core/machine/google.hpp"
#include "core/machine/google_catalog.hpp"
#include "tests/unit/core/scaleup/fixture.hpp"

namespace stepdown {
namespace {

struct Provisioning : ScaleUpFixture {
  Provisioning() {
    ZoneOffer zone{.zone = "us-central1-a", .gpu_types = {"nvidia-tesla-t4"}};
    for (const int cores : {2, 8, 32}) {
      zone.machine_types.push_back(
          {.name = fmt::format("n1-standard-{}", cores), .cores = cores, .memory_bytes = cores * 3840 * kMiB});
    }
    cloud.catalog = std::make_shared<const GkeCatalog>(std::vector{zone}, GkeNodeDefaults{});
    cloud.gpu_label = kGkeGpuLabel;
  }

  // The template node of the plan's only command.
  NodePtr created() {
    const ScaleUpPlan made = plan();
    REQUIRE(made.commands.size() == 1);
    const auto& create = std::get<CreateGroup>(made.commands.front());
    CHECK(made.new_group.value().group == create.group);
    return create.template_node;
  }
};

TEST_CASE_FIXTURE(Provisioning, "a pool is made for the pod's labels and taints, and then grows") {
  add(objects, a_build("build").cpu("6").selects("team", "ci").node_affinity("disk in (ssd,nvme)").tolerates("team"));
  const NodePtr pool = created();
  CHECK(pool->labels.get(kInstanceTypeLabel) == "n1-standard-8");
  CHECK(pool->labels.contains("disk"));
  CHECK(pool->taints == std::vector<Taint>{{"team", "ci"}});

  cluster_memory.ordered(CreateGroup{pool->name, pool}, now);
  CHECK(plan().commands.empty());
  CHECK(plan().unmet.empty());

  cluster_memory.answered(CreateGroup{pool->name, pool}, outcome::Done{}, cluster_policy, now);
  group(pool->name, pool).autoprovisioned = true;
  policy.expanders = {Expander::Random};
  for (int pass = 0; pass < 10; ++pass) CHECK(plan().commands == std::vector<CloudCommand>{Resize{pool->name, 0, 1}});
}

TEST_CASE_FIXTURE(Provisioning, "a pool for a GPU pod has GPUs, within the cluster's limit") {
  add(objects, a_build("train").asks(kNvidiaGpu, "2").tolerates(kNvidiaGpu));
  CHECK(created()->allocatable.get(kNvidiaGpu) == "2"_q);
  cloud.limits.max["nvidia-tesla-t4"] = "1"_q;
  CHECK(plan().commands.empty());
  CHECK(plan().resource_limits_reached == std::set<Symbol>{"nvidia-tesla-t4"});
}

TEST_CASE_FIXTURE(Provisioning, "proposals compete with the groups that exist, which win a tie") {
  group("huge", a_node("x").cpu("64").memory("256Gi"));
  add(objects, a_build("build").cpu("1"));
  CHECK(created()->labels.get(kInstanceTypeLabel) == "n1-standard-2");
  policy.expanders = {Expander::LeastNodes};
  CHECK(growth() == "huge+1");
}

TEST_CASE_FIXTURE(Provisioning, "after a pool could not be made, another is tried") {
  add(objects, a_build("build").cpu("1"));
  cluster_memory.back_off(created()->name, {"quota"}, cluster_policy, now);
  CHECK(created()->labels.get(kInstanceTypeLabel) == "n1-standard-8");
}

TEST_CASE_FIXTURE(Provisioning, "wishes that cannot be granted do not crowd out one that can") {
  for (const char* os : {"a", "b", "c", "d", "e"}) add(objects, a_build(os).cpu("4").selects("kubernetes.io/os", os));
  add(objects, a_build("modest").selects("team", "ci"));
  CHECK(created()->labels.get("team") == "ci");
}

}  // namespace
}  // namespace stepdown
