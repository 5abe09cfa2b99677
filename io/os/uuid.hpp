#pragma once

#include <string>

namespace stepdown {

// Version 4, in its usual form of 36 characters.
[[nodiscard]] std::string random_uuid();

}  // namespace stepdown
