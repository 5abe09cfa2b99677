#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include <unistd.h>
#include <zlib.h>

#include "core/model/error.hpp"
#include "io/history/history.hpp"

namespace stepdown {
namespace {

// zlib reads a plain file as it is.
std::string read_unzipped(const std::string& path) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file{
      path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), &gzclose};
  if (!file) throw Error("{}", std::strerror(errno));
  std::string text;
  std::array<char, 65536> block{};
  while (true) {
    const int count = gzread(file.get(), block.data(), static_cast<unsigned>(block.size()));
    if (count <= 0) break;
    text.append(block.data(), static_cast<std::size_t>(count));
    if (text.size() > kMaxHistoryBytes) throw Error("it is over {} MiB", kMaxHistoryBytes >> 20);
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw Error("{}", std::strerror(errno));
  if (status != Z_OK) throw Error("its gzip data is damaged or cut short");
  return text;
}

}  // namespace

std::vector<PastBuild> read_history(const std::string& path, const std::vector<std::string_view>& required) {
  try {
    return parse_history(read_unzipped(path), required);
  } catch (const Error& error) {
    throw Error("{}: {}", path == "-" ? "standard input" : path, error.what());
  }
}

}  // namespace stepdown
