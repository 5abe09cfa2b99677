#pragma once

#include <random>
#include <vector>

#include "core/scaleup/candidate.hpp"

namespace stepdown {

// What growing one group would do.
struct Option {
  Candidate* group = nullptr;
  int nodes = 0;
  int pods = 0;
  Resources requested;  // by those pods
};

// Groups that have not failed these pods go first. Then each expander narrows the options in turn; a group that exists
// wins a tie, and chance decides the rest. There must be an option.
[[nodiscard]] Candidate& choose_group(std::vector<Option> options, const ScaleUpPolicy& policy, int cluster_size,
                                      std::mt19937_64& random);

// Whether the expanders would put `option` after `other` whatever chance says.
[[nodiscard]] bool ranks_below(const Option& option, const Option& other, const ScaleUpPolicy& policy,
                               int cluster_size);

}  // namespace stepdown
