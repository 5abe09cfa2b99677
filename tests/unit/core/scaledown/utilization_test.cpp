#include "core/scaledown/utilization.hpp"

#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

// Of a node with 4 cores, 16Gi and 4 GPUs.
std::string used_by(const All<Pod>& pods, const UtilizationRules& rules = {}) {
  std::vector<const Pod*> on_it;
  for (const PodPtr& pod : pods) on_it.push_back(pod.get());
  const Utilization used = utilization(*NodePtr{a_node("a").has("nvidia.com/gpu", "4")}, on_it, rules);
  return fmt::format("{:g} {}", used.share, used.resource);
}

TEST_CASE("utilization is that of cpu or memory, whichever is higher") {
  CHECK(used_by({}) == "0 cpu");
  CHECK(used_by({a_pod("a").cpu("1").memory("1Gi"), a_pod("b").cpu("1")}) == "0.5 cpu");
  CHECK(used_by({a_pod("a").cpu("1").memory("12Gi")}) == "0.75 memory");
}

TEST_CASE("on a GPU node only GPUs count") {
  CHECK(used_by({a_pod("a").cpu("4").asks("nvidia.com/gpu", "1")}, {.gpu = "nvidia.com/gpu"}) == "0.25 nvidia.com/gpu");
}

TEST_CASE("an ignored pod leaves both the requests and the allocatable") {
  const PodPtr mirror = a_pod("m").cpu("2").with([](PodTraits& traits) { traits.mirror = true; });
  CHECK(used_by({a_pod("a").cpu("1"), a_daemon("d").cpu("2")}) == "0.75 cpu");
  CHECK(used_by({a_pod("a").cpu("1"), a_daemon("d").cpu("2")}, {.ignore_daemonsets = true}) == "0.5 cpu");
  CHECK(used_by({a_pod("a").cpu("1"), mirror}, {.ignore_daemonsets = true}) == "0.75 cpu");
  CHECK(used_by({a_pod("a").cpu("1"), mirror}, {.ignore_mirror_pods = true}) == "0.5 cpu");
  CHECK(used_by({a_daemon("d").cpu("4")}, {.ignore_daemonsets = true}) == "0 cpu");
}

}  // namespace
}  // namespace stepdown
