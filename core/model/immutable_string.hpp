#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace stepdown {

// A string in one word, whose copies share its text. It is for names that do not recur, such as a pod's, where a
// Symbol's table would cost more than it saves. Safe to copy from any thread.
class ImmutableString {
 public:
  ImmutableString() = default;
  ImmutableString(std::string_view text);
  ImmutableString(const std::string& text) : ImmutableString(std::string_view{text}) {}
  ImmutableString(const char* text) : ImmutableString(std::string_view{text}) {}
  ImmutableString(const ImmutableString& other) noexcept : header_(other.header_) {
    if (header_ != nullptr) header_->holders.fetch_add(1, std::memory_order_relaxed);
  }
  ImmutableString(ImmutableString&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  ImmutableString& operator=(ImmutableString other) noexcept {
    std::swap(header_, other.header_);
    return *this;
  }
  ~ImmutableString() {
    if (header_ != nullptr) release();
  }

  [[nodiscard]] std::string_view view() const {
    if (header_ == nullptr) return {};
    return {reinterpret_cast<const char*>(header_ + 1), header_->size};
  }
  [[nodiscard]] std::string str() const { return std::string{view()}; }
  [[nodiscard]] bool empty() const { return header_ == nullptr; }
  void prefetch() const { __builtin_prefetch(header_); }

  bool operator==(const ImmutableString& other) const { return header_ == other.header_ || view() == other.view(); }
  std::strong_ordering operator<=>(const ImmutableString& other) const { return view() <=> other.view(); }

 private:
  // The text follows it.
  struct Header {
    std::atomic<std::uint32_t> holders;
    std::uint32_t size;
  };

  void release() noexcept;

  Header* header_ = nullptr;  // null for no text
};

}  // namespace stepdown

template <>
struct std::hash<stepdown::ImmutableString> {
  std::size_t operator()(const stepdown::ImmutableString& text) const noexcept {
    return std::hash<std::string_view>{}(text.view());
  }
};

template <>
struct fmt::formatter<stepdown::ImmutableString> : fmt::formatter<std::string_view> {
  auto format(const stepdown::ImmutableString& text, auto& context) const {
    return formatter<std::string_view>::format(text.view(), context);
  }
};
