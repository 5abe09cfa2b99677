#pragma once

#include "cli/flags/command.hpp"
#include "cli/flags/provider_flags.hpp"
#include "cli/flags/running_controller.hpp"
#include "cli/flags/source.hpp"
#include "controller/options.hpp"

namespace stepdown {

// The flags of `controller`, which `plan` and `explain node` take too.
class ControllerFlags {
 public:
  Source source;

  // Adds all but those of `source`.
  void add_to(Command& command);
  // Before the command is settled: takes the controller's value for each flag that decides and has not been given.
  void follow(const RunningController& controller, const std::optional<PriceTable>& prices);
  // The flag for the controller's namespace, which a command about pods renames.
  [[nodiscard]] Flag& namespace_flag() const { return *namespace_flag_; }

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
  Flag* namespace_flag_ = nullptr;
  // Those that bear on a plan. None names a file or an address, since they are read back from the cluster.
  std::vector<Flag*> deciding_;
  bool follows_a_provider_ = false;
};

}  // namespace stepdown
