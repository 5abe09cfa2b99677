#pragma once

#include <map>
#include <string>

namespace stepdown {

// Sections and keys are named in lower case. Of a repeated key the last counts.
using IniSection = std::map<std::string, std::string>;
using IniFile = std::map<std::string, IniSection>;

// A --cloud-config, or AWS's credentials. Throws an Error that names the file and the line, and quotes nothing.
[[nodiscard]] IniFile read_ini(const std::string& path);

}  // namespace stepdown
