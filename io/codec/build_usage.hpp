#pragma once

// The part of a Profile's build that measured sizing reads.

#include <nlohmann/json_fwd.hpp>

#include "core/profiles/build_usage.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// Throws an Error that names the field at fault.
[[nodiscard]] BuildUsage decode_build_usage(Json build);
// Adds its fields to the build's.
void encode_build_usage(const BuildUsage& usage, nlohmann::json& build);

}  // namespace stepdown
