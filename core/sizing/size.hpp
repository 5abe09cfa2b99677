#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/namespace.hpp"
#include "core/sizing/rules.hpp"

namespace stepdown::sizing {

enum class Outcome : std::uint8_t { Sized, Unchanged, NoSteps, Off, AlreadySized, CannotSize };

inline constexpr std::array<std::string_view, 6> kOutcomeNames{"sized", "unchanged",     "no_steps",
                                                               "off",   "already_sized", "cannot_size"};

[[nodiscard]] constexpr std::string_view name(Outcome outcome) {
  return kOutcomeNames.at(static_cast<std::size_t>(outcome));
}

struct Sizing {
  Outcome outcome;
  std::vector<std::string> warnings;  // for whoever creates the pod
  // The rest is empty unless the outcome is Sized.
  std::vector<Change> changes;
  PodContainers after;
  ResourceList given_back;  // of the pod's total request; negative where it rose
  std::string annotation;   // the value for kSizedAnnotation

  [[nodiscard]] bool used(Rule rule) const;
};

// A pod that the API server would admit stays so. `ns` is null if the pod's namespace is not known.
[[nodiscard]] Sizing size(const Submission& pod, const Namespace* ns, const Limits& limits, Policy policy);

enum class Qos : std::uint8_t { BestEffort, Burstable, Guaranteed };

[[nodiscard]] Qos qos_class(const PodContainers& pod);
[[nodiscard]] std::string_view name(Qos qos);

}  // namespace stepdown::sizing
