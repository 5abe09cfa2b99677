#include "io/codec/yaml_writer.hpp"

#include <nlohmann/json.hpp>
#include <re2/re2.h>
#include <simdjson.h>
#include <yaml.h>

#include "core/model/error.hpp"
#include "io/json/json_string.hpp"

namespace stepdown {
namespace {

// Whatever a reader might take for a number, a date, a boolean or null.
bool needs_quotes(const std::string& text) {
  static const RE2 kAmbiguous{"(?is)|[^a-z].*|y|n|yes|no|on|off|true|false|null", RE2::Latin1};
  return RE2::FullMatch(text, kAmbiguous);
}

class YamlWriter {
 public:
  YamlWriter() {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc{};
    yaml_emitter_set_width(&emitter_, -1);
    const auto append = [](void* text, unsigned char* bytes, std::size_t size) {
      static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
      return 1;
    };
    yaml_emitter_set_output(&emitter_, append, &text_);
  }
  YamlWriter(const YamlWriter&) = delete;
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }

  std::string document(const nlohmann::ordered_json& value) && {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    write(value);
    emit(yaml_document_end_event_initialize(&event_, 1));
    return std::move(text_);
  }

 private:
  void emit(int initialized) {
    if (initialized == 0 || yaml_emitter_emit(&emitter_, &event_) == 0) throw Error("cannot write YAML");
  }

  void scalar(const std::string& text, bool quoted) {
    emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr, reinterpret_cast<const yaml_char_t*>(text.data()),
                                      static_cast<int>(text.size()), 1, 1,
                                      quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE));
  }

  // libyaml refuses what is not UTF-8, such as a message that was cut short. The JSON quoter repairs that.
  void string(const std::string& text) {
    if (simdjson::validate_utf8(text)) return scalar(text, needs_quotes(text));
    scalar(nlohmann::json::parse(json_string(text)).get<std::string>(), needs_quotes(text));
  }

  void write(const nlohmann::ordered_json& value) {
    if (value.is_object()) {
      emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE));
      for (const auto& [key, member] : value.items()) {
        string(key);
        write(member);
      }
      emit(yaml_mapping_end_event_initialize(&event_));
    } else if (value.is_array()) {
      emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE));
      for (const nlohmann::ordered_json& item : value) write(item);
      emit(yaml_sequence_end_event_initialize(&event_));
    } else {
      value.is_string() ? string(value.get_ref<const std::string&>()) : scalar(value.dump(), false);
    }
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string text_;
};

}  // namespace

std::string to_yaml(const nlohmann::ordered_json& value) { return YamlWriter{}.document(value); }

}  // namespace stepdown
