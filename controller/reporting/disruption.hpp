#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/model/pod.hpp"

namespace stepdown {

enum class DisruptionCause : std::uint8_t { Evicted, Preempted, NodeLost, Refused };
inline constexpr std::array kDisruptionCauses{DisruptionCause::Evicted, DisruptionCause::Preempted,
                                              DisruptionCause::NodeLost, DisruptionCause::Refused};

// A build that someone else ended, or that its kubelet refused.
struct DisruptedBuild {
  PodPtr pod;
  DisruptionCause cause = DisruptionCause::Evicted;
  std::string reason;  // the kubelet's, if it gave one: "OutOfcpu"
};

[[nodiscard]] inline std::string_view name_of(DisruptionCause cause) {
  switch (cause) {
    case DisruptionCause::Evicted: return "evicted";
    case DisruptionCause::Preempted: return "preempted";
    case DisruptionCause::Refused: return "refused";
    case DisruptionCause::NodeLost: break;
  }
  return "node_lost";
}

}  // namespace stepdown
