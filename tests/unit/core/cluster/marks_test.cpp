#include "core/cluster/marks.hpp"

#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

TEST_CASE("a taint holds a time only if its whole value is a Unix second") {
  const auto time_in = [](const Symbol& value) {
    return taint_time({.taints = {{kRetiringTaint, value}}}, kRetiringTaint);
  };
  CHECK(time_in("1800000000") == kNow);
  for (const char* value : {"", "soon", "1800000000s", "-1", "99999999999999999999"}) CHECK_FALSE(time_in(value));
}

TEST_CASE("an annotation keeps a node only while it is true") {
  for (const Symbol key : {"cluster-autoscaler.kubernetes.io/scale-down-disabled", "karpenter.sh/do-not-disrupt"}) {
    CHECK(keep_annotation({.annotations = {{key, "true"}}}) == key);
    CHECK_FALSE(keep_annotation({.annotations = {{key, "false"}}}));
  }
}

}  // namespace
}  // namespace stepdown
