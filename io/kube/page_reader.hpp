#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "io/codec/json.hpp"
#include "io/codec/json_split.hpp"

namespace stepdown::kube {

// Reads one page of a list as it arrives, an item at a time, so that a page of any length takes little memory.
class PageReader {
 public:
  struct Page {
    std::string version;
    std::string next;  // the continue token; empty on the last page
    std::size_t items = 0;
    std::size_t bytes = 0;
  };

  explicit PageReader(const std::function<void(Json item)>& on_item);
  PageReader(const PageReader&) = delete;
  PageReader& operator=(const PageReader&) = delete;

  // Throws Error for an item that is not JSON or is too long.
  void feed(std::string_view piece);
  // Nothing unless a whole list has been fed.
  [[nodiscard]] std::optional<Page> finish();

 private:
  JsonParser parser_;
  ItemSplitter splitter_;
  ItemSplitter::Progress progress_ = ItemSplitter::Progress::NeedsMore;
  std::string rest_;
  Page page_;
};

}  // namespace stepdown::kube
