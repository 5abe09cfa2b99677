#include "cli/flags/scaleup_flags.hpp"

#include "cli/flags/parse.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/scratch.hpp"

namespace stepdown {
namespace {

using doctest::Contains;

ScaleUpPolicy scale_up_policy_of(std::vector<std::string> arguments) {
  ScaleUpPolicy policy;
  Command command{.run = [] {}};
  add_scale_up_flags(command, policy);
  (void)parse_command_line(command, std::move(arguments));
  check_scale_up_flags(policy);
  return policy;
}

TEST_CASE("scale-up flags") {
  const Scratch scratch;
  const ScaleUpPolicy policy =
      scale_up_policy_of({"--expander=priority,price", "--price-table", scratch.write("prices", "{cpu: 2, memory: 1}"),
                          "--bypassed-scheduler-names=default-scheduler,volcano", "--verify-unschedulable-pods=false",
                          "--status-taint=a", "--status-taint=b", "--max-nodes-total=9", "--estimator=binpacking"});
  CHECK(policy.expanders == std::vector{Expander::Priority, Expander::Price});
  CHECK(policy.prices.value().core == 2);
  CHECK(policy.bypassed_schedulers == std::vector<Symbol>{"", "volcano"});
  CHECK(policy.status_taints == std::vector<Symbol>{"a", "b"});
  CHECK(policy.max_nodes_total == 9);
  CHECK_FALSE(policy.verify_pods);
}

TEST_CASE("scale-up flags that cannot be obeyed are refused by name") {
  CHECK_THROWS_WITH(scale_up_policy_of({"--expander=grpc"}), Contains("no expander grpc"));
  CHECK_THROWS_WITH(scale_up_policy_of({"--expander=random,random"}), Contains("random is named twice"));
  CHECK_THROWS_WITH(scale_up_policy_of({"--expander=price"}), Contains("needs --price-table"));
  CHECK_THROWS_WITH(scale_up_policy_of({"--price-table=/no/such/file"}), Contains("/no/such/file"));
  CHECK_THROWS_WITH(scale_up_policy_of({"--max-nodes-total=-1"}), Contains("must not be negative"));
  CHECK_THROWS_WITH(scale_up_policy_of({"--balancing-label=a", "--balancing-ignore-label=b"}),
                    Contains("cannot be used with"));
}

}  // namespace
}  // namespace stepdown
