#include "io/history/sources/prometheus.hpp"

#include <cmath>

#include "tests/fuzz/target.hpp"

namespace stepdown {

void fuzz(std::string_view input) {
  for (const history::Series& series : history::decode_vector(input).series) {
    insist(std::isfinite(series.value) && series.value >= 0);
  }
}

}  // namespace stepdown
