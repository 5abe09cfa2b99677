#include "cli/flags/sizing_flags.hpp"

namespace stepdown {

void add_sizing_flags(Command& command, sizing::Policy& policy) {
  using enum sizing::Mode;
  const std::string outer_group = std::exchange(command.group, "Sizing");
  command.add_choice("sizing", policy.mode, {{"share", Share}, {"peak", Peak}, {"measured", Measured}, {"off", Off}},
                     "The mode, where no stepdown.dev/sizing annotation on the pod or its namespace chooses one.");
  command.add("step-prefix", policy.step_prefix, "Containers whose names start with this run one after another.");
  command.add("repair", policy.repair, "Mend a pod that would be refused only because of a defaulted limit.");
  command.add("size-init-containers", policy.size_init_containers,
              "Lower a defaulted init container's request to the steps' sum.");
  add_raise_flag(command, policy.raise_requests);
  command.group = outer_group;
}

void add_raise_flag(Command& command, bool& raise) {
  command.add("raise-requests", raise, "Let measured sizing also raise a request that is below what the job uses.");
}

}  // namespace stepdown
