#pragma once

#include "cli/flags/command.hpp"
#include "cli/flags/source.hpp"
#include "controller/options.hpp"
#include "controller/providers/api/settings.hpp"

namespace stepdown {

// The flags of `controller`, which `plan` and `explain node` take too.
class ControllerFlags {
 public:
  Source source;

  // Adds all but those of `source`.
  void add_to(Command& command);

  // These two once the command runs.
  [[nodiscard]] const ControllerOptions& options() const { return options_; }
  [[nodiscard]] kube::Config cluster() const;

 private:
  void settle(const Command& command);
  void add_provider_flags(Command& command);
  void add_google_flags(Command& command);
  void add_process_flags(Command& command);

  ControllerOptions options_;
  std::string server_;
  std::string namespace_ = "kube-system";
  bool verbose_ = false;

  std::string provider_ = "none";
  std::string cloud_config_;
  std::vector<std::string> nodes_;
  std::vector<std::string> auto_discovery_;
  std::string cluster_name_;
  bool cloud_config_authoritative_ = false;
  bool regional_ = false;
  Autoprovisioning autoprovisioning_;
};

}  // namespace stepdown
