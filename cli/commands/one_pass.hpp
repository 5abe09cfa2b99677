#pragma once

#include "cli/flags/controller_flags.hpp"
#include "cli/output/output.hpp"
#include "controller/reporting/report.hpp"

namespace stepdown {

// What `plan` and `explain node` have in common: a pass that changes nothing.
struct OnePass {
  ControllerFlags flags;
  Format format = Format::Table;

  void add_to(Command& command);
  [[nodiscard]] Report run() const;
};

}  // namespace stepdown
