#include "io/codec/json_split.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "io/codec/json.hpp"

namespace stepdown {
namespace {

// The position of the quote that closes the string opened at `at`.
std::size_t closing_quote(std::string_view text, std::size_t at) {
  do {
    at = text.find('"', at + 1);
  } while (at != std::string_view::npos && (at - text.find_last_not_of('\\', at - 1)) % 2 == 0);
  return at;
}

bool follows_key(std::string_view before, std::span<const std::string_view> keys) {
  for (const char mark : {':', '"'}) {
    before = before.substr(0, before.find_last_not_of(kJsonSpace) + 1);
    if (!before.ends_with(mark)) return false;
    before.remove_suffix(1);
  }
  return std::ranges::find(keys, before.substr(before.rfind('"') + 1)) != keys.end();
}

// Accepts everything, to see only the errors.
class FaultFinder : public nlohmann::json::json_sax_t {
 public:
  std::optional<SyntaxFault> fault;

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool key(string_t&) override { return true; }
  bool start_object(std::size_t) override { return ++depth_ <= JsonParser::kMaxDepth; }
  bool start_array(std::size_t) override { return ++depth_ <= JsonParser::kMaxDepth; }
  bool end_object() override { return --depth_ > 0; }
  bool end_array() override { return --depth_ > 0; }
  bool parse_error(std::size_t position, const std::string&, const nlohmann::json::exception& error) override {
    std::string_view what = error.what();  // "[id] parse error at ... - unexpected ']'; last read: ..."
    if (const auto dash = what.find(" - "); dash != std::string_view::npos) what.remove_prefix(dash + 3);
    fault = {position - 1, fmt::format("not valid JSON: {:.120}", what.substr(0, what.find("; last read")))};
    return false;
  }

  [[nodiscard]] bool too_deep() const { return depth_ > JsonParser::kMaxDepth; }

 private:
  std::size_t depth_ = 0;
};

}  // namespace

ItemSplitter::Progress ItemSplitter::read(std::string_view& text) {
  std::size_t at = scanned_;
  const auto take = [&] {
    const std::string_view taken = text.substr(0, at);
    text.remove_prefix(std::exchange(at, 0));
    return taken;
  };
  for (; at < text.size(); ++at) {
    switch (text[at]) {
      case '"':
        scanned_ = at;
        at = closing_quote(text, at);
        if (at == std::string_view::npos) return Progress::NeedsMore;
        break;
      case '[':
        if (envelope_.empty() && (depth_ == 0 || (depth_ == 1 && follows_key(text.substr(0, at), list_keys_)))) {
          list_depth_ = depth_ + 1;
          envelope_.assign(take()).push_back('[');
        }
        [[fallthrough]];
      case '{':
        if (++depth_ > JsonParser::kMaxDepth) return Progress::TooDeep;
        break;
      case '\n':  // half of what kubectl prints is indentation
        while (text.substr(at + 1).starts_with("    ")) at += 4;
        break;
      case ',':
        if (depth_ != list_depth_) break;
        has_items_ = true;
        on_item_(take().substr(1));  // past the bracket or the comma before it
        break;
      case ']':
      case '}':
        if (depth_ == list_depth_) {
          const std::string_view last = take().substr(1);
          if (has_items_ || last.find_first_not_of(kJsonSpace) != std::string_view::npos) on_item_(last);
          list_depth_ = kNotInList;
        }
        if (--depth_ > 0) break;
        ++at;
        envelope_ += take();
        return Progress::Ended;
      default: break;
    }
  }
  scanned_ = at;
  return Progress::NeedsMore;
}

std::optional<SplitDocument> split_document(std::string_view text, std::span<const std::string_view> list_keys) {
  SplitDocument document;
  ItemSplitter splitter{list_keys, [&](std::string_view item) { document.items.push_back(item); }};
  std::string_view rest = text;
  if (splitter.read(rest) != ItemSplitter::Progress::Ended) return std::nullopt;
  document.text = text.substr(0, text.size() - rest.size());
  document.envelope = std::move(splitter.envelope());
  return document;
}

std::optional<SyntaxFault> find_syntax_fault(std::string_view text) {
  FaultFinder finder;
  nlohmann::json::sax_parse(text, &finder, nlohmann::json::input_format_t::json, /*strict=*/false);
  if (finder.too_deep()) return SyntaxFault{0, fmt::format("nested more than {} levels deep", JsonParser::kMaxDepth)};
  return finder.fault;
}

}  // namespace stepdown
