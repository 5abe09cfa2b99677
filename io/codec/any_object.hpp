#pragma once

#include <concepts>
#include <functional>
#include <memory>

#include "core/model/pool.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// A decoded object, for code that is the same for every kind.
using AnyObject = std::shared_ptr<const void>;
// Returns `previous`, which may be null, if the object decodes to an equal value.
using AnyDecoder = std::function<AnyObject(Json object, const AnyObject& previous)>;

// Empty if `decode` is.
template <std::equality_comparable T>
[[nodiscard]] AnyDecoder any_decoder(std::function<T(Json)> decode) {
  if (!decode) return nullptr;
  return [typed = std::move(decode)](Json object, const AnyObject& previous) -> AnyObject {
    T value = typed(object);
    if (previous && *static_cast<const T*>(previous.get()) == value) return previous;
    return make_pooled(std::move(value));
  };
}

}  // namespace stepdown
