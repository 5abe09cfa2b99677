#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace stepdown {

// A folder that lasts as long as this object.
class Scratch {
 public:
  Scratch() {
    std::string pattern = std::filesystem::temp_directory_path() / "stepdown-XXXXXX";
    folder_ = mkdtemp(pattern.data());
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path(std::string_view name) const { return folder_ / name; }
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view text) const {
    std::ofstream{path(name)} << text;
    return path(name);
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace stepdown
