#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/model/containers.hpp"

namespace stepdown::sizing {

enum class Mode : std::uint8_t { Share, Peak, Off };
enum class Rule : std::uint8_t { Share, Admissible, Repair, Peak, Init };

inline constexpr std::array<std::string_view, 3> kModeNames{"share", "peak", "off"};
inline constexpr std::array<std::string_view, 5> kRuleNames{"share", "admissible", "repair", "peak", "init"};

[[nodiscard]] constexpr std::string_view name(Mode mode) { return kModeNames.at(static_cast<std::size_t>(mode)); }
[[nodiscard]] constexpr std::string_view name(Rule rule) { return kRuleNames.at(static_cast<std::size_t>(rule)); }

// GPUs and huge pages need a request equal to their limit, so they are never sized.
inline const std::array<Symbol, 3> kSizedResources{kCpu, kMemory, kEphemeralStorage};

struct Policy {
  Mode mode = Mode::Share;  // where no annotation chooses
  std::string step_prefix = "step-";
  bool repair = true;
  bool size_init_containers = false;

  // Of an entry of spec.containers.
  [[nodiscard]] bool is_step(const Container& container) const { return container.name.starts_with(step_prefix); }
};

}  // namespace stepdown::sizing
