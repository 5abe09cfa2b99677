#include "io/codec/documents.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/match.h>

#include "core/model/error.hpp"
#include "io/codec/json_split.hpp"
#include "io/codec/kinds.hpp"
#include "io/codec/yaml.hpp"

namespace stepdown {
namespace {

// What may stand between the documents of files that were joined.
constexpr std::array<std::string_view, 2> kSeparators{"---", "\uFEFF"};

std::string_view skip_space(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kJsonSpace), text.size()));
}

// Overwrites them with spaces, so that the lines after them keep their numbers.
void blank_container_logs(std::string& text) {
  constexpr std::string_view kStart = "\n==== START ";
  for (auto start = text.find(kStart); start != std::string_view::npos; start = text.find(kStart, start)) {
    const auto title = start + kStart.size();
    const std::string marker = "==== END " + text.substr(title, text.find_first_of("\r\n", title) - title);
    const auto end = text.find(marker, title);
    if (end == std::string_view::npos) {
      throw Error("line {}: these logs have no end; is the dump cut short?",
                  1 + std::count(&text[0], &text[title], '\n'));
    }
    std::replace_if(&text[start], &text[end + marker.size()], [](char c) { return c != '\n'; }, ' ');
    start = end;
  }
}

// As opposed to YAML, whose flow style starts with a bracket too.
bool is_json(std::string_view text) {
  text = skip_space(text);
  if (text.starts_with('[')) return true;
  return text.starts_with('{') && skip_space(text.substr(1)).starts_with('"');
}

// Unknown kinds are ignored, so a slip in a known one would lose the object without a word.
void check_spelling(const TypedObject& object) {
  if (!std::ranges::all_of(object.kind, [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; })) {
    throw Error("\"{:.60}\" cannot be a kind", object.kind);
  }
  const auto expect = [&](std::string_view group, std::string_view name) {
    const TypedObject meant{object.api_version, name};
    if (object.kind != name && absl::EqualsIgnoreCase(std::string{object.kind}, std::string{name}) &&
        meant.is(group, name))
      throw Error("the kind {} is spelt {}", object.kind, name);
  };
  for (const Kind& kind : object_kinds()) expect(kind.group, kind.name);
  for (const char* name : {"LimitRange", "List"}) expect("", name);
}

std::string describe(const TypedObject& object) {
  try {
    const std::string ns = object.json["metadata"]["namespace"].text();
    const std::string name = object.json["metadata"]["name"].text();
    return fmt::format("{}{}{}{}", object.kind, name.empty() ? "" : " ", ns.empty() || name.empty() ? "" : ns + "/",
                       name);
  } catch (const Error&) {
    return std::string{object.kind};
  }
}

// The items of a typed list do not say what they are.
TypedObject item_of(const TypedObject& list) {
  if (list.kind.size() <= 4) return {};
  return {list.api_version, list.kind.substr(0, list.kind.size() - 4)};
}

TypedObject identify(Json json, TypedObject object) {
  object.json = json;
  if (!json.is_object()) throw Error("expected a Kubernetes object, not {:.40}", json.dump());
  if (json["apiVersion"]) object.api_version = json["apiVersion"].string();
  if (json["kind"]) object.kind = json["kind"].string();
  if (object.kind.empty()) throw Error("the object {:.60} has no kind", json.dump());
  check_spelling(object);
  return object;
}

void deliver(const TypedObject& object, const ObjectVisitor& visit) {
  std::vector<Json> nested;
  try {
    if (!object.kind.ends_with("List")) return visit(object);
    nested = object.json["items"].items();
  } catch (const Error& error) {
    throw Error("{}: {}", describe(object), error.what());
  }
  for (const Json& item : nested) deliver(identify(item, item_of(object)), visit);
}

class Reader {
 public:
  explicit Reader(const DocumentVisitor& visit) : visit_(visit) {}

  // `json` holds any number of documents, and starts on this line of the file.
  void read(std::string_view json, std::int64_t first_line) {
    json_ = json;
    first_line_ = first_line;
    for (std::string_view rest = skip_space(json); !rest.empty(); rest = skip_space(rest)) {
      const auto* separator = std::ranges::find_if(kSeparators, [&](auto one) { return rest.starts_with(one); });
      if (separator != kSeparators.end()) {
        rest.remove_prefix(separator->size());
        continue;
      }
      if (!rest.starts_with('{') && !rest.starts_with('[')) {
        fail(rest, fmt::format("expected {}, not {:.40}", visit_.expected, rest.substr(0, rest.find_first_of("\r\n"))));
      }
      const auto document = split_document(rest, visit_.list_keys);
      if (!document) fail_syntax(rest, rest, "not valid JSON");
      read_document(*document);
      rest.remove_prefix(document->text.size());
    }
  }

  [[nodiscard]] bool found_any() const { return found_any_; }

 private:
  void read_document(const SplitDocument& document) {
    found_any_ = true;
    const Json envelope = parse(envelope_parser_, document.envelope, document.text, document.text);
    if (!call_at(document.text, visit_.on_document, envelope)) return;
    for (const std::string_view item : document.items) {
      const std::string_view text = skip_space(item);
      call_at(text, visit_.on_item, parse(item_parser_, text, text, document.text));
    }
  }

  template <class Result>
  Result call_at(std::string_view where, const std::function<Result(Json)>& visit, Json json) const {
    try {
      return visit(json);
    } catch (const Error& error) {
      fail(where, error.what());
    }
  }

  Json parse(JsonParser& parser, std::string_view text, std::string_view where, std::string_view document) const {
    if (text.size() > visit_.max_bytes) {
      fail(where, fmt::format("an object is larger than {} MiB", visit_.max_bytes >> 20));
    }
    try {
      return parser.parse(text);
    } catch (const Error& error) {
      fail_syntax(document, where, error.what());
    }
  }

  [[noreturn]] void fail_syntax(std::string_view document, std::string_view where, std::string_view why) const {
    const auto fault = find_syntax_fault(document);
    if (fault) fail(document.substr(std::min(fault->offset, document.size())), fault->what);
    fail(where, why);
  }

  [[noreturn]] void fail(std::string_view where, std::string_view why) const {
    throw Error("line {}: {}", first_line_ + std::count(json_.data(), where.data(), '\n'), why);
  }

  const DocumentVisitor& visit_;
  JsonParser envelope_parser_;
  JsonParser item_parser_;
  std::string_view json_;
  std::int64_t first_line_ = 1;
  bool found_any_ = false;
};

}  // namespace

bool TypedObject::is(std::string_view group, std::string_view name) const {
  const auto slash = api_version.find('/');
  return kind == name &&
         (api_version.empty() || group == (slash == std::string_view::npos ? "" : api_version.substr(0, slash)));
}

void for_each_document(std::string_view text, const DocumentVisitor& visit) {
  Reader reader{visit};
  if (is_json(text)) {
    reader.read(text, 1);
  } else {
    for_each_yaml_document(text, [&](const std::string& json, int line) { reader.read(json, line); });
  }
  // What a failed `kubectl get > file` leaves must not pass for an empty cluster.
  if (!reader.found_any()) throw Error("it is empty");
}

void for_each_object_in(std::string text, const ObjectVisitor& visit) {
  static constexpr std::array<std::string_view, 1> kItems{"items"};
  blank_container_logs(text);
  TypedObject list;
  const auto open = [&](Json document) {
    list = {};
    if (!document.is_object()) return true;
    list = identify(document, {.kind = document["items"].is_array() ? "List" : ""});
    const bool is_list = list.kind.ends_with("List");
    if (!is_list) deliver(list, visit);
    if (is_list && document["items"] && !document["items"].is_array()) throw Error("items should be a list");
    return is_list;
  };
  for_each_document(
      text, {.expected = "a Kubernetes object", .list_keys = kItems, .on_document = open, .on_item = [&](Json item) {
               deliver(identify(item, item_of(list)), visit);
             }});
}

}  // namespace stepdown
