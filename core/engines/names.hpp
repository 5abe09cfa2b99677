#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/engines/pod_metadata.hpp"

namespace stepdown::engines {

// "whole/part", or nothing unless both are known.
[[nodiscard]] std::string qualified(std::string_view whole, std::string_view part);

// The name less what the API server adds to a generateName ("-x7k2p") or a cron schedule adds ("-29462400").
[[nodiscard]] std::string_view without_generated_suffix(std::string_view name);

[[nodiscard]] std::vector<Symbol> containers_where(const PodMetadata& pod,
                                                   const std::function<bool(std::string_view)>& wanted);

}  // namespace stepdown::engines
