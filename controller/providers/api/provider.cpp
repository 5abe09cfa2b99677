#include "controller/providers/api/provider.hpp"

#include <algorithm>

namespace stepdown {

Outcome unsupported_command() { return outcome::Failed{{"unsupported", "this provider makes and deletes no groups"}}; }

int count_live(const std::vector<Instance>& instances) {
  return static_cast<int>(std::ssize(instances) -
                          std::ranges::count(instances, InstanceState::Deleting, &Instance::state));
}

}  // namespace stepdown
