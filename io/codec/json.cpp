#include "io/codec/json.hpp"

#include <bit>
#include <utility>

#include <simdjson.h>

#include "core/model/error.hpp"

namespace stepdown {

namespace dom = simdjson::dom;

struct JsonAccess {
  static Json wrap(dom::element element, std::string_view key) {
    Json json;
    json.element_ = std::bit_cast<decltype(json.element_)>(element);
    json.key_ = key;
    json.present_ = !element.is_null();
    return json;
  }
  static dom::element unwrap(const Json& json) { return std::bit_cast<dom::element>(json.element_); }
};

namespace {

[[noreturn, gnu::noinline]] void reject(const Json& json, std::string_view expected) {
  const std::string_view subject = json.key().empty() ? "the document" : json.key();
  throw Error("{} should be {}, not {:.40}", subject, expected, json.dump());
}

template <class T>
T as(const Json& json, std::string_view expected) {
  T value{};
  if (JsonAccess::unwrap(json).get(value) != simdjson::SUCCESS) reject(json, expected);
  return value;
}

}  // namespace

bool Json::is_object() const { return present_ && JsonAccess::unwrap(*this).is_object(); }

bool Json::is_array() const { return present_ && JsonAccess::unwrap(*this).is_array(); }

[[gnu::flatten]] Json Json::operator[](std::string_view name) const {
  if (!present_) return {};
  const auto object = as<dom::object>(*this, "an object");
  for (auto field = object.begin(), end = object.end(); field != end; ++field) {
    if (field.key_equals(name)) return JsonAccess::wrap(field.value(), field.key());
  }
  return {};
}

[[gnu::flatten]] std::vector<Json> Json::items() const {
  std::vector<Json> all;
  if (!present_) return all;
  const auto array = as<dom::array>(*this, "a list");
  all.reserve(array.size());
  for (const dom::element item : array) all.push_back(JsonAccess::wrap(item, key_));
  return all;
}

[[gnu::flatten]] std::vector<Json> Json::members() const {
  std::vector<Json> all;
  if (!present_) return all;
  const auto object = as<dom::object>(*this, "an object");
  all.reserve(object.size());
  for (const auto [key, value] : object) all.push_back(JsonAccess::wrap(value, key));
  return all;
}

std::string_view Json::string() const { return present_ ? as<std::string_view>(*this, "a string") : ""; }

std::string Json::text() const {
  if (!present_) return {};
  const dom::element element = JsonAccess::unwrap(*this);
  if (element.is_string()) return std::string{string()};
  // fmt prints the shortest digits that give this double, which are the digits that were typed.
  if (element.type() == dom::element_type::DOUBLE) return fmt::to_string(element.get_double().value());
  return element.is_number() || element.is_bool() ? dump() : std::string{string()};
}

std::int64_t Json::integer(std::int64_t otherwise) const {
  return present_ ? as<std::int64_t>(*this, "a whole number") : otherwise;
}

std::int32_t Json::int32(std::int32_t otherwise) const {
  const std::int64_t number = integer(otherwise);
  if (!std::in_range<std::int32_t>(number)) throw Error("{} is out of range: {}", key_, number);
  return static_cast<std::int32_t>(number);
}

bool Json::boolean(bool otherwise) const { return present_ ? as<bool>(*this, "true or false") : otherwise; }

std::string Json::dump() const { return present_ ? simdjson::minify(JsonAccess::unwrap(*this)) : "null"; }

struct JsonParser::State {
  dom::parser parser;
  std::string padded;  // simdjson reads a little past the end of its input
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {
  if (state_->parser.allocate(0, kMaxDepth) != simdjson::SUCCESS) throw std::bad_alloc{};
}
JsonParser::JsonParser(JsonParser&&) noexcept = default;
JsonParser& JsonParser::operator=(JsonParser&&) noexcept = default;
JsonParser::~JsonParser() = default;

Json JsonParser::parse(std::string_view text) {
  state_->padded.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  state_->padded = text;
  dom::element root;
  const auto error = state_->parser.parse(state_->padded).get(root);
  if (error == simdjson::DEPTH_ERROR) throw Error("JSON is nested more than {} levels deep", kMaxDepth);
  if (error != simdjson::SUCCESS) throw Error("not valid JSON: {}", simdjson::error_message(error));
  return JsonAccess::wrap(root, "");
}

}  // namespace stepdown
