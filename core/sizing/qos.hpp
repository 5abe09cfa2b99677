#pragma once

#include <cstdint>
#include <string_view>

#include "core/model/containers.hpp"

namespace stepdown::sizing {

enum class Qos : std::uint8_t { BestEffort, Burstable, Guaranteed };

[[nodiscard]] Qos qos_class(const PodContainers& pod);
[[nodiscard]] std::string_view name(Qos qos);

}  // namespace stepdown::sizing
