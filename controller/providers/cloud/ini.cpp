#include "controller/providers/cloud/ini.hpp"

#include <iomanip>
#include <mutex>
#include <sstream>

#include <absl/strings/ascii.h>
#include <ini.h>

#include "core/model/error.hpp"
#include "io/os/file.hpp"

namespace stepdown {
namespace {

int keep(void* file, const char* section, const char* key, const char* value) {
  std::string text = value;
  if (text.starts_with('"')) std::istringstream{value} >> std::quoted(text);
  (*static_cast<IniFile*>(file))[absl::AsciiStrToLower(section)][absl::AsciiStrToLower(key)] = text;
  return 1;
}

}  // namespace

IniFile read_ini(const std::string& path) {
  static std::once_flag configured;
  std::call_once(configured, [] {
    ini_allow_multiline = false;  // people indent their keys
    ini_max_line = 16384;         // session tokens are long
    static std::string comment_marks = ";#";
    ini_inline_comment_prefixes = comment_marks.data();
  });
  const std::string text = read_file(path);
  if (text.find('\0') != std::string::npos) throw Error("{} is not UTF-8 text", path);
  IniFile file;
  if (const int line = ini_parse_string(text.c_str(), keep, &file); line != 0) {
    throw Error("{}: line {} is neither [section] nor key = value", path, line);
  }
  return file;
}

}  // namespace stepdown
