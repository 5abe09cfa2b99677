#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/model/pod.hpp"

namespace stepdown {

enum class DisruptionCause : std::uint8_t { Evicted, Preempted, NodeLost };
inline constexpr std::array kDisruptionCauses{DisruptionCause::Evicted, DisruptionCause::Preempted,
                                              DisruptionCause::NodeLost};

// A running build that someone else ended.
struct DisruptedBuild {
  PodPtr pod;
  DisruptionCause cause = DisruptionCause::Evicted;
};

[[nodiscard]] inline std::string_view name_of(DisruptionCause cause) {
  switch (cause) {
    case DisruptionCause::Evicted: return "evicted";
    case DisruptionCause::Preempted: return "preempted";
    case DisruptionCause::NodeLost: break;
  }
  return "node_lost";
}

}  // namespace stepdown
