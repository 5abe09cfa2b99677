#pragma once

// Finds where JSON values end without parsing them, so that a list of any length is parsed an item at a time. A tree
// of a whole cluster would take three times the memory of its text, and simdjson does not say where an error is.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stepdown {

inline constexpr std::string_view kJsonSpace = " \t\r\n";

// For text that may come in pieces. Its items are those of a top-level array, or of the first top-level list that has
// one of the keys.
class ItemSplitter {
 public:
  enum class Progress : std::uint8_t { NeedsMore, Ended, TooDeep };

  ItemSplitter(std::span<const std::string_view> list_keys, std::function<void(std::string_view)> on_item)
      : list_keys_(list_keys), on_item_(std::move(on_item)) {}

  // Takes off the front of the text what it has finished with. The next call's text must start with the rest.
  Progress read(std::string_view& text);

  // The document so far, with its list of items left empty.
  [[nodiscard]] std::string& envelope() { return envelope_; }

 private:
  static constexpr std::size_t kNotInList = SIZE_MAX;

  std::span<const std::string_view> list_keys_;
  std::function<void(std::string_view)> on_item_;
  std::string envelope_;
  std::size_t scanned_ = 0;  // of the rest
  std::size_t depth_ = 0;
  std::size_t list_depth_ = kNotInList;
  bool has_items_ = false;
};

struct SplitDocument {
  std::string_view text;
  std::string envelope;
  std::vector<std::string_view> items;
};

// The object or array that the text starts with, or nothing if its brackets do not close.
[[nodiscard]] std::optional<SplitDocument> split_document(std::string_view text,
                                                          std::span<const std::string_view> list_keys);

struct SyntaxFault {
  std::size_t offset;
  std::string what;
};

// The first thing wrong with the value that the text starts with. Slow: call it once parsing has failed.
[[nodiscard]] std::optional<SyntaxFault> find_syntax_fault(std::string_view text);

}  // namespace stepdown
