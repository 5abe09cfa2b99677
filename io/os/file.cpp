#include "io/os/file.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <system_error>

#include <absl/strings/ascii.h>

#include "core/model/error.hpp"
#include "io/os/text.hpp"

namespace stepdown {

std::string read_file(const std::filesystem::path& path) {
  constexpr std::size_t kMaxMiB = 64;
  std::ifstream file{path, std::ios::binary};
  std::string text;
  for (std::array<char, 16384> block{}; file.read(block.data(), block.size()).gcount() > 0;) {
    text.append(block.data(), file.gcount());
    if (text.size() > kMaxMiB << 20) throw Error("cannot read {}: it is over {} MiB", path.string(), kMaxMiB);
  }
  if (!file.eof()) throw Error("cannot read {}: {}", path.string(), std::generic_category().message(errno));
  return decode_text(std::move(text));
}

void write_file(const std::filesystem::path& path, std::string_view text) {
  std::ofstream file{path};
  if (!(file << text).flush()) throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string_view trimmed(std::string_view text) {
  // Debian builds Abseil with a string_view of its own, which does not convert.
  const absl::string_view bare = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {bare.data(), bare.size()};
}

}  // namespace stepdown
