#pragma once

#include <span>
#include <string_view>

#include "core/model/objects.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// One of the kinds that Objects holds. All are version v1 of their group.
struct Kind {
  std::string_view group;
  std::string_view name;
  std::string_view plural;
  void (*add)(Objects& objects, Json object, std::string_view kind);
};

[[nodiscard]] std::span<const Kind> object_kinds();

}  // namespace stepdown
