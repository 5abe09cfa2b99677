#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "controller/providers/aws/api.hpp"
#include "controller/providers/cloud/group_templates.hpp"
#include "controller/providers/cloud/warnings.hpp"

namespace stepdown::aws {

// Asks EC2 and EKS what a group's new node would be, and makes do without the answers that it cannot get.
// Safe to use from any thread.
class Describer {
 public:
  Describer(Api& api, OneTimeWarnings& warnings) : api_(api), warnings_(warnings) {}

  // Throws Error.
  [[nodiscard]] GroupTemplate template_of(const Asg& group, const std::stop_token& stop);
  // Changes whenever the group's own part in that does.
  [[nodiscard]] static std::string source_of(const Asg& group);

 private:
  // Runs a call that we can do without, and says what its failure costs. Sets `partial` unless the failure will last.
  void try_call(const std::function<void()>& call, std::string_view cost, bool& partial);

  Api& api_;
  OneTimeWarnings& warnings_;
  std::atomic<Deadline> eks_unreachable_until_{Deadline{}};
};

}  // namespace stepdown::aws
