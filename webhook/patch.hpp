#pragma once

#include <string>

#include "core/sizing/size.hpp"
#include "io/codec/json.hpp"

namespace stepdown::webhook {

// The RFC 6902 patch that makes the sizing's changes to `pod`, and annotates it.
// A patch that does not apply fails the pod's creation even under failurePolicy: Ignore, so it adds what is missing.
[[nodiscard]] std::string json_patch(Json pod, const sizing::Sizing& sizing);

// The text as a JSON value, quotes included.
[[nodiscard]] std::string json_string(std::string_view text);

}  // namespace stepdown::webhook
