#include "core/model/backoff.hpp"

#include "tests/unit/support/print.hpp"

namespace stepdown {

TEST_CASE("a pause doubles up to the longest, and never overflows") {
  const ExponentialBackoff backoff{5min, 30min};
  CHECK(backoff.doubled(0) == 5min);
  CHECK(backoff.doubled(2) == 20min);
  CHECK(backoff.after(20min) == 30min);
  CHECK(backoff.doubled(100) == 30min);
  CHECK(ExponentialBackoff{1s}.doubled(100) == Duration::max());
}

}  // namespace stepdown
