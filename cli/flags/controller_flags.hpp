#pragma once

#include "cli/flags/command.hpp"
#include "cli/flags/provider_flags.hpp"
#include "cli/flags/source.hpp"
#include "controller/options.hpp"

namespace stepdown {

// The flags of `controller`, which `plan` and `explain node` take too.
class ControllerFlags {
 public:
  Source source;

  // Adds all but those of `source`.
  void add_to(Command& command);

  // These once the command runs.
  [[nodiscard]] const ControllerOptions& options() const { return options_; }
  [[nodiscard]] const ProviderFlags& provider() const { return provider_; }
  [[nodiscard]] kube::Config cluster() const;

 private:
  void settle(const Command& command);
  void add_process_flags(Command& command);

  ControllerOptions options_;
  std::string server_;
  std::string namespace_ = "kube-system";
  bool verbose_ = false;
  ProviderFlags provider_;
};

}  // namespace stepdown
