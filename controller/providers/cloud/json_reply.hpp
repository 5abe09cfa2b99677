#pragma once

#include <string_view>

#include "core/model/error.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// A JSON object, with the parser that keeps it alive.
class JsonReply {
 public:
  // Throws an Error that does not quote the text, which may hold a secret.
  explicit JsonReply(std::string_view text) : root_(parser_.parse(text)) {
    if (!root_.is_object()) throw Error("not a JSON object");
  }

  [[nodiscard]] Json root() const { return root_; }
  [[nodiscard]] Json operator[](std::string_view name) const { return root_[name]; }

 private:
  JsonParser parser_;
  Json root_;
};

}  // namespace stepdown
