#include "io/kube/page_reader.hpp"

#include "tests/unit/support/print.hpp"

namespace stepdown::kube {
namespace {

// The items' names and the page's version, or "no list".
std::string read_in_pieces(std::string_view text, std::size_t size) {
  std::string seen;
  PageReader reader{[&](Json item) { seen += item["name"].text() + " "; }};
  for (std::size_t at = 0; at < text.size(); at += size) reader.feed(text.substr(at, size));
  const auto page = reader.finish();
  return page ? seen + page->version : "no list";
}

}  // namespace

TEST_CASE("a page reads the same wherever its pieces end") {
  // A custom resource's list has its keys in alphabetical order.
  const std::string_view custom = R"({"apiVersion": "v1", "items": [{"name": "a\\", "items": [1, 2]},
      {"name": "\"],{"}], "kind": "ThingList", "metadata": {"resourceVersion": "7"}}
)";
  const std::string_view empty = R"({"kind": "PodList", "metadata": {"resourceVersion": "8"}, "items": [ ]})";
  for (std::size_t size = 1; size <= custom.size(); ++size) {
    CHECK(read_in_pieces(custom, size) == R"(a\ "],{ 7)");
    CHECK(read_in_pieces(empty, size) == "8");
  }
}

TEST_CASE("a page that is cut short is no list") {
  const std::string_view text = R"({"kind": "PodList", "items": [{"name": "a"}, {"name": "b"}]})";
  for (std::size_t length = 0; length < text.size(); ++length)
    CHECK(read_in_pieces(text.substr(0, length), 9) == "no list");
  CHECK(read_in_pieces("<html>Sign in</html>", 9) == "no list");
}

}  // namespace stepdown::kube
