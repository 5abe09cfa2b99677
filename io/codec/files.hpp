#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/model/objects.hpp"
#include "io/codec/documents.hpp"

namespace stepdown {

// 5,000 nodes and 150,000 pods, as kubectl indents them, are under half of this.
inline constexpr std::size_t kMaxFileBytes = std::size_t{4} << 30;

// The whole of a file, or of standard input for "-", as UTF-8 text. Throws an Error that names it.
[[nodiscard]] std::string read_input(const std::string& path, std::size_t max_bytes = kMaxFileBytes);

// Visits the objects in these files, and in the JSON and YAML files under these directories. Errors name the file.
void for_each_object(const std::vector<std::string>& paths, const ObjectVisitor& visit);

// The objects of the kinds that we know. Of two with one name, the later counts.
[[nodiscard]] Objects read_objects(const std::vector<std::string>& paths);

}  // namespace stepdown
