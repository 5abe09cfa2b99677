#include "core/model/time.hpp"
#include "tests/fuzz/target.hpp"

void stepdown::fuzz(std::string_view input) {
  if (const auto duration = parse_duration(input)) {
    insist(parse_duration(format_duration(*duration)) == duration && !format_age(*duration).empty());
  }
  if (const auto time = parse_time(input)) insist(!format_time(*time).empty());
}
