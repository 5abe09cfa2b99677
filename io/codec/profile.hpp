#pragma once

// The custom resource Profile, as helm/stepdown/templates/profiles.yaml defines it.

#include <string>

#include "core/profiles/profile.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// Throws an Error that names the field at fault.
[[nodiscard]] Profile decode_profile(Json object);
// The whole object, which also serves as a merge patch.
[[nodiscard]] std::string encode_profile(const Profile& profile);

}  // namespace stepdown
