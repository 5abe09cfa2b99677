#pragma once

#include <string>
#include <string_view>

namespace stepdown::net {

[[nodiscard]] std::string encode_base64(std::string_view bytes);
// Skips white space. Throws Error.
[[nodiscard]] std::string decode_base64(std::string_view text);

}  // namespace stepdown::net
