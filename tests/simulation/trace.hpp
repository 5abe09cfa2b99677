#pragma once

#include <string>

#include "core/loop/report.hpp"

namespace stepdown::simulation {

// Prints what a pass saw and decided, whenever that differs from the last one's.
class Trace {
 public:
  void operator()(const Report& report);

 private:
  std::string last_;
};

}  // namespace stepdown::simulation
