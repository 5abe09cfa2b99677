#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace stepdown {

// As UTF-8 text. Throws an Error that names the file and the cause; also for one of over 64 MiB, which no setting or
// credential is.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

// Throws an Error that names the file and the cause.
void write_file(const std::filesystem::path& path, std::string_view text);

// An environment variable, or "" if it is not set.
[[nodiscard]] std::string environment(const char* name);

// Without the white space around it, such as the newline that ends a token file.
[[nodiscard]] std::string_view trimmed(std::string_view text);

}  // namespace stepdown
