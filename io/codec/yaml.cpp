#include "io/codec/yaml.hpp"

#include <istream>
#include <map>
#include <set>

#include <nlohmann/json.hpp>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "core/model/error.hpp"
#include "io/codec/json.hpp"

namespace stepdown {
namespace {

using YAML::anchor_t;
using YAML::Mark;

[[noreturn]] void fail(const Mark& mark, std::string_view why) { throw Error("line {}: {}", mark.line + 1, why); }

bool is_plain_integer(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.size() <= 18 && text.find_first_not_of("0123456789") == std::string_view::npos &&
         (text.size() == 1 || text.front() != '0');
}

// Writes JSON straight from the parser's events: yaml-cpp's own tree takes fifty times the memory of its text.
class JsonWriter : public YAML::EventHandler {
 public:
  std::string document;
  Mark start = Mark::null_mark();

  void OnDocumentStart(const Mark& mark) override {
    // yaml-cpp reports empty documents for ever at a token that cannot start one.
    if (mark.pos == start.pos) fail(mark, "unexpected character");
    start = mark;
    line_ = mark.line;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const Mark& mark, anchor_t anchor) override { put(mark, anchor, "null"); }

  void OnScalar(const Mark& mark, const std::string& tag, anchor_t anchor, const std::string& text) override {
    if (tag != "!" && tag != "tag:yaml.org,2002:str" && !expects_key()) {
      if (text == "true" || text == "True" || text == "TRUE") return put(mark, anchor, "true");
      if (text == "false" || text == "False" || text == "FALSE") return put(mark, anchor, "false");
      if (is_plain_integer(text)) return put(mark, anchor, text);
    }
    try {
      put(mark, anchor, nlohmann::json(text).dump());
    } catch (const nlohmann::json::type_error&) {
      fail(mark, "the text is not UTF-8");
    }
  }

  void OnAlias(const Mark& mark, anchor_t anchor) override {
    if (!anchors_.contains(anchor)) fail(mark, "an alias is inside the value that it refers to");
    charge(mark, anchors_[anchor]);
    put(mark, YAML::NullAnchor, anchors_[anchor]);
  }

  void OnSequenceStart(const Mark& mark, const std::string&, anchor_t anchor, YAML::EmitterStyle::value) override {
    open({mark, anchor, "["});
  }
  void OnMapStart(const Mark& mark, const std::string&, anchor_t anchor, YAML::EmitterStyle::value) override {
    open({mark, anchor, "{"});
  }
  void OnSequenceEnd() override { close(']'); }
  void OnMapEnd() override {
    if (!open_.back().merged.empty()) merge(open_.back());
    close('}');
  }

 private:
  struct Collection {
    Mark mark;
    anchor_t anchor;
    std::string json;
    std::string key;  // whose value comes next
    std::set<std::string> keys;
    std::string merged;  // the value of "<<"

    void append(std::string_view entry) { json.append(json.size() > 1 ? "," : "").append(entry); }
  };

  bool expects_key() const { return !open_.empty() && open_.back().json.front() == '{' && open_.back().key.empty(); }

  bool lists_objects() const { return open_.size() == 1 || (open_.size() == 2 && open_.front().key == R"("items")"); }

  // With these each item of a List is on the same line as in the YAML, and an error can say which.
  std::string line_ends_up_to(const Mark& mark) {
    const int from = std::exchange(line_, std::max(line_, mark.line));
    return std::string(line_ - from, '\n');
  }

  void open(Collection collection) {
    if (expects_key()) fail(collection.mark, "a key must be plain text; is this a template that was not rendered?");
    if (open_.size() == JsonParser::kMaxDepth) {
      fail(collection.mark, fmt::format("nested more than {} levels deep", JsonParser::kMaxDepth));
    }
    open_.push_back(std::move(collection));
  }

  void close(char bracket) {
    Collection done = std::move(open_.back());
    open_.pop_back();
    put(done.mark, done.anchor, std::move(done.json) + bracket);
  }

  void put(const Mark& mark, anchor_t anchor, std::string json) {
    if (anchor != YAML::NullAnchor) charge(mark, anchors_[anchor] = json);
    if (open_.empty()) {
      document = std::move(json);
      return;
    }
    Collection& parent = open_.back();
    if (expects_key()) {
      parent.key = json.starts_with('"') ? std::move(json) : nlohmann::json(json).dump();
      // Two objects pasted together look like this, and keeping either would lose the other.
      if (!parent.keys.insert(parent.key).second) {
        fail(mark, fmt::format("the key {:.40} appears twice; is a \"---\" line missing?", parent.key));
      }
    } else if (parent.key.empty()) {
      parent.append(lists_objects() ? line_ends_up_to(mark) + json : json);
    } else if (const std::string key = std::exchange(parent.key, ""); key == "\"<<\"") {
      parent.merged = std::move(json);
    } else {
      parent.append(key + ":" + json);
    }
  }

  void merge(Collection& map) {
    const Json merged = parser_.parse(map.merged);
    for (const Json& source : merged.is_array() ? merged.items() : std::vector{merged}) {
      if (!source.is_object()) fail(map.mark, "\"<<\" takes a mapping or a list of them");
      for (const Json& member : source.members()) {
        const std::string key = nlohmann::json(member.key()).dump();
        if (map.keys.insert(key).second) map.append(key + ":" + member.dump());
      }
    }
  }

  void charge(const Mark& mark, const std::string& copy) {
    alias_bytes_ += copy.size();
    if (alias_bytes_ > kMaxAliasBytes)
      fail(mark, fmt::format("aliases expand to more than {} MiB", kMaxAliasBytes >> 20));
  }

  std::vector<Collection> open_;
  std::map<anchor_t, std::string> anchors_;
  std::size_t alias_bytes_ = 0;
  int line_ = 0;  // that the JSON has reached
  JsonParser parser_;
};

// yaml-cpp says "illegal map value" of most mistakes, and these are hard to see.
std::string_view likely_cause(std::string_view yaml, const Mark& mark) {
  if (yaml.ends_with('\r')) return "; end lines with LF or CRLF, not CR alone";
  const std::string before = "\n" + std::string{yaml.substr(0, yaml.find('\n', std::max(mark.pos, 0)))};
  const std::string_view nearby =
      std::string_view{before}.substr(before.size() - std::min<std::size_t>(before.size(), 200));
  for (const auto& [sign, cause] : {std::pair{"\n\t", "; indent with spaces, not tabs"},
                                    std::pair{"\xc2\xa0", "; there is a no-break space on or above this line"},
                                    std::pair{"\n```", "; remove the Markdown fence"},
                                    std::pair{"\n//", "; neither YAML nor JSON has // comments"}}) {
    if (nearby.find(sign) != std::string_view::npos) return cause;
  }
  return "";
}

// A stream over the text that does not copy it.
struct TextBuffer : std::streambuf {
  explicit TextBuffer(std::string_view text) {
    char* begin = const_cast<char*>(text.data());
    setg(begin, begin, begin + text.size());
  }
};

}  // namespace

void for_each_yaml_document(std::string_view yaml, const std::function<void(std::string, int)>& visit) {
  TextBuffer buffer{yaml};
  std::istream stream{&buffer};
  JsonWriter writer;
  try {
    for (YAML::Parser parser{stream}; parser.HandleNextDocument(writer);) {
      if (writer.document != "null") visit(std::move(writer.document), writer.start.line + 1);
    }
  } catch (const YAML::Exception& error) {
    fail(error.mark, fmt::format("not valid YAML: {}{}", error.msg, likely_cause(yaml, error.mark)));
  }
}

std::string yaml_to_json(std::string_view yaml) {
  std::string only = "null";
  for_each_yaml_document(yaml, [&](std::string json, int line) {
    if (only != "null") throw Error("line {}: expected one YAML document, and this is a second", line);
    only = std::move(json);
  });
  return only;
}

}  // namespace stepdown
