#include "io/kube/page_reader.hpp"

#include <array>

#include "core/model/error.hpp"
#include "io/kube/resource.hpp"

namespace stepdown::kube {
namespace {

constexpr std::array<std::string_view, 1> kItemsKey{"items"};

}  // namespace

PageReader::PageReader(const std::function<void(Json)>& on_item)
    : splitter_(kItemsKey, [this, on_item](std::string_view item) {
        ++page_.items;
        on_item(parser_.parse(item));
      }) {}

void PageReader::feed(std::string_view piece) {
  if (progress_ != ItemSplitter::Progress::NeedsMore) return;
  page_.bytes += piece.size();
  rest_ += piece;
  std::string_view rest = rest_;
  progress_ = splitter_.read(rest);
  rest_.erase(0, rest_.size() - rest.size());
  if (rest_.size() > kMaxObjectBytes) throw Error("an item of a list is over {} bytes long", kMaxObjectBytes);
}

std::optional<PageReader::Page> PageReader::finish() {
  if (progress_ != ItemSplitter::Progress::Ended) return std::nullopt;
  const Json list = parser_.parse(splitter_.envelope());
  // Anything else that answered 200 would otherwise pass for an empty collection.
  if (!list["kind"].string().ends_with("List")) return std::nullopt;
  page_.version = list["metadata"]["resourceVersion"].string();
  page_.next = list["metadata"]["continue"].string();
  return page_;
}

}  // namespace stepdown::kube
