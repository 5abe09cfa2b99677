#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "io/codec/json.hpp"

namespace stepdown {

// Far above the 3 MiB that an API server accepts, even when indented.
inline constexpr std::size_t kMaxObjectBytes = std::size_t{32} << 20;

// Valid during the call that receives it.
struct TypedObject {
  std::string_view api_version;  // may be empty
  std::string_view kind;
  Json json;

  // Whether it is of this kind, in this API group ("" is the core group). Custom resources reuse names such as Node.
  [[nodiscard]] bool is(std::string_view group, std::string_view name) const;
};

using ObjectVisitor = std::function<void(const TypedObject&)>;

// Visits the objects in a text: JSON or YAML, one document or several, lists opened, and the container logs of
// `kubectl cluster-info dump` skipped. Errors, the visitor's too, name the line and the object.
void for_each_object_in(std::string text, const ObjectVisitor& visit);

}  // namespace stepdown
