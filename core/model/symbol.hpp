#pragma once

#include <compare>
#include <functional>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "core/model/shared.hpp"

namespace stepdown {

// A shared string, for the names that recur: label keys and values, namespaces, nodes, resources.
// Making one from text takes a lock and a look-up, so keep a constant for those that a loop needs.
class Symbol {
 public:
  Symbol() = default;
  Symbol(std::string text) : text_(std::move(text)) {}
  Symbol(std::string_view text) : Symbol(std::string{text}) {}
  Symbol(const char* text) : Symbol(std::string{text}) {}

  [[nodiscard]] const std::string& str() const { return *text_; }
  [[nodiscard]] bool empty() const { return *this == Symbol{}; }
  [[nodiscard]] std::size_t hash() const { return text_.hash(); }
  [[nodiscard]] const void* address() const { return text_.address(); }

  // A hash that reads no memory. It differs from run to run, so never iterate over a table that uses it.
  struct ByAddress {
    std::size_t operator()(const Symbol& symbol) const { return std::hash<const void*>{}(symbol.address()); }
  };

  bool operator==(const Symbol&) const = default;
  std::strong_ordering operator<=>(const Symbol& other) const {
    return *this == other ? std::strong_ordering::equal : str() <=> other.str();
  }

 private:
  Shared<std::string> text_;
};

}  // namespace stepdown

template <>
struct std::hash<stepdown::Symbol> {
  std::size_t operator()(const stepdown::Symbol& symbol) const noexcept { return symbol.hash(); }
};

template <>
struct fmt::formatter<stepdown::Symbol> : fmt::formatter<std::string_view> {
  auto format(const stepdown::Symbol& symbol, auto& context) const {
    return formatter<std::string_view>::format(symbol.str(), context);
  }
};
