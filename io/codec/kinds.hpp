#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "core/model/objects.hpp"
#include "io/codec/any_object.hpp"

namespace stepdown {

// One of the kinds that Objects holds. Watches, lists and files all go by the table of these in kinds.cpp.
struct Kind {
  enum class Scope : std::uint8_t { Cluster, Namespaced };
  // An optional kind may lack its CRD, its API or our right to read it. See Objects::available.
  enum class Need : std::uint8_t { Required, Optional };

  struct Codec {
    AnyDecoder decode;
    AnyDecoder decode_leniently;  // for a live cluster, if `decode` throws; may be empty
    std::function<void(Objects&, const AnyObject&)> add;
  };

  std::string_view group;  // "" is the core group
  std::string_view version;
  std::string_view name;
  std::string_view plural;
  Scope scope = Scope::Namespaced;
  Codec codec;
  Need need = Need::Required;
  std::string_view field_selector;  // narrows watches and lists

  [[nodiscard]] bool optional() const { return need == Need::Optional; }
};

[[nodiscard]] std::span<const Kind> object_kinds();
// It must be in the table.
[[nodiscard]] const Kind& kind_named(std::string_view name);

}  // namespace stepdown
