#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepdown {

// A read-only view of a parsed value, valid until its parser parses again.
// Null and absent are alike, and read as empty. A value of the wrong type throws an Error that names its field.
class Json {
 public:
  Json() = default;

  explicit operator bool() const { return present_; }
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_array() const;

  [[nodiscard]] Json operator[](std::string_view name) const;
  [[nodiscard]] std::vector<Json> items() const;
  [[nodiscard]] std::vector<Json> members() const;
  // The name of the field that holds this value, or its array.
  [[nodiscard]] std::string_view key() const { return key_; }

  [[nodiscard]] std::string_view string() const;
  // A string, or the text of a number or boolean: in YAML people leave the quotes off labels and quantities.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::int64_t integer(std::int64_t otherwise = 0) const;
  [[nodiscard]] std::int32_t int32(std::int32_t otherwise = 0) const;
  [[nodiscard]] bool boolean(bool otherwise = false) const;

  // The value as JSON text.
  [[nodiscard]] std::string dump() const;

 private:
  friend struct JsonAccess;

  std::array<std::uintptr_t, 2> element_{};  // simdjson's handle; its header is too heavy to include everywhere
  std::string_view key_;
  bool present_ = false;
};

// Keeps its buffers from one document to the next.
class JsonParser {
 public:
  static constexpr std::size_t kMaxDepth = 128;

  JsonParser();
  JsonParser(JsonParser&&) noexcept;
  JsonParser& operator=(JsonParser&&) noexcept;
  ~JsonParser();

  // Throws Error unless the text is one valid JSON value, in UTF-8, nested at most kMaxDepth deep.
  [[nodiscard]] Json parse(std::string_view text);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stepdown
