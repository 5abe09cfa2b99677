#pragma once

#include "cli/controller_flags.hpp"
#include "cli/output.hpp"
#include "controller/report.hpp"

namespace stepdown {

// What `plan` and `explain node` have in common: a pass that changes nothing.
struct OnePass {
  ControllerFlags flags;
  Format format = Format::Table;

  void add_to(Command& command);
  [[nodiscard]] Report run() const;
};

}  // namespace stepdown
