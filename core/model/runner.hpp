#pragma once

#include <string>

#include "core/model/symbol.hpp"

namespace stepdown {

// An EphemeralRunner of Actions Runner Controller. It owns one pod, and only it shows whether that has a job.
struct Runner {
  Symbol ns;
  Symbol name;
  Symbol uid;
  std::string resource_version;
  bool has_job = false;  // it learns of one late, so false is a hint and never proof
  // On its deletion ARC asks GitHub to let the runner go, and leaves the pod alone if it has a job after all.
  bool safe_to_delete = false;
  bool terminating = false;
  bool operator==(const Runner&) const = default;
};

}  // namespace stepdown
