#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/placement.hpp"

namespace stepdown {

// What an engine leaves on a pod when it creates it. Values are looked up on demand, because a pod has many and each
// engine reads few.
struct PodMetadata {
  // Nothing if the key is absent. Some engines mark their pods with an empty value.
  using Lookup = std::function<std::optional<std::string>(std::string_view key)>;

  std::string name;
  std::string owner_kind;  // of its controller
  std::string owner_name;
  Lookup find_label;
  Lookup find_annotation;
  Lookup find_env;  // the first container's that sets the variable
  std::vector<std::string> containers;
  std::vector<std::string> init_containers;
  std::span<const PodAffinityTerm> affinity;
  // Whether a container's image, less its tag, ends with these parts of a path.
  std::function<bool(std::string_view)> has_image = [](std::string_view) { return false; };

  [[nodiscard]] bool has_label(std::string_view key) const { return find_label(key).has_value(); }
  [[nodiscard]] std::string label(std::string_view key) const { return as_name(find_label(key)); }
  [[nodiscard]] std::string annotation(std::string_view key) const { return as_name(find_annotation(key)); }
  [[nodiscard]] std::string env(std::string_view key) const { return as_name(find_env(key)); }

 private:
  // Names are kept for every pod, so one that no engine would write counts as absent.
  static std::string as_name(std::optional<std::string> value) {
    constexpr std::size_t kMaxLength = 1024;
    return value && value->size() <= kMaxLength ? std::move(*value) : std::string{};
  }
};

}  // namespace stepdown
