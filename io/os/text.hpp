#pragma once

#include <string>

namespace stepdown {

// A file's bytes as UTF-8: decoded as its byte order mark says, and unchanged if it has none. Throws Error.
[[nodiscard]] std::string decode_text(std::string bytes);

}  // namespace stepdown
