#pragma once

// Reads a build history: CSV with a header, in the forms that people and spreadsheets save.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/past_build.hpp"

namespace stepdown {

inline constexpr std::size_t kMaxHistoryRows = 1'000'000;
inline constexpr std::size_t kMaxHistoryBytes = std::size_t{256} << 20;  // after gzip

// The builds, in the order of the rows. The header must name `arrival` and the `required` columns. Throws an Error
// that names the line and the column.
[[nodiscard]] std::vector<PastBuild> parse_history(std::string text,
                                                   const std::vector<std::string_view>& required = {});

// The same of a file, plain or gzipped, or of standard input for "-". Errors name the file.
[[nodiscard]] std::vector<PastBuild> read_history(const std::string& path,
                                                  const std::vector<std::string_view>& required = {});

}  // namespace stepdown
