#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace stepdown {

// How much JSON the aliases of one text may add up to.
inline constexpr std::size_t kMaxAliasBytes = std::size_t{64} << 20;

// Converts each document that is not empty, and gives the line on which it starts. Aliases and merge keys are
// expanded. Only true, false and plain whole numbers lose their quotes, so 1.10 and off stay the text that was typed.
// Throws an Error that starts "line N: ".
void for_each_yaml_document(std::string_view yaml, const std::function<void(std::string json, int line)>& visit);

// A text of one document, such as a configuration file; JSON is YAML too. An empty text gives "null".
[[nodiscard]] std::string yaml_to_json(std::string_view yaml);

}  // namespace stepdown
