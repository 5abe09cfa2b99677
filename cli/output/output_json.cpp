#include <cctype>
#include <set>

#include <nlohmann/json.hpp>
#include <yaml-cpp/emitter.h>

#include "cli/output/output.hpp"

namespace stepdown {
namespace {

bool prints_yaml = false;  // a setting of standard output, of which there is one

// Whatever a reader might take for a number, a date, a boolean or null goes in quotes.
void emit_text(YAML::Emitter& out, const std::string& text) {
  static const std::set<std::string> keywords{"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  std::string lower = text;
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const bool plain = !lower.empty() && lower.front() >= 'a' && lower.front() <= 'z' && !keywords.contains(lower);
  if (!plain) out << YAML::DoubleQuoted;
  out << text;
}

void emit(YAML::Emitter& out, const nlohmann::ordered_json& value) {
  if (value.is_string()) return emit_text(out, value.get<std::string>());
  if (value.is_null()) {
    out << YAML::Null;
  } else if (value.is_primitive()) {
    out << value.dump();
  } else {
    out << (value.empty() ? YAML::Flow : YAML::Block) << (value.is_object() ? YAML::BeginMap : YAML::BeginSeq);
    for (const auto& member : value.items()) {
      if (value.is_object()) emit_text(out, member.key());
      emit(out, member.value());
    }
    out << (value.is_object() ? YAML::EndMap : YAML::EndSeq);
  }
}

// In ASCII, because JSON lets through U+0080 to U+009F, which terminals obey.
std::string indented(const auto& value) {
  return value.dump(2, ' ', true, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string to_yaml(std::string_view json) {
  YAML::Emitter out;
  out.SetOutputCharset(YAML::EscapeNonAscii);
  emit(out, nlohmann::ordered_json::parse(json));
  return std::string{out.c_str()} + "\n";
}

}  // namespace

void add_output_flag(Command& command, Format& format) {
  const auto choose = [&format](const std::string& name) {
    if (name != "table" && name != "json" && name != "yaml") throw Error("expected one of table|json|yaml");
    format = name == "table" ? Format::Table : Format::Json;
    prints_yaml = name == "yaml";
  };
  command.add({"output", "table|json|yaml", "table", "How to print the answer.", choose}).letter = 'o';
}

void print_json(const nlohmann::json& value) { print_json_text(indented(value)); }

void print_json(const nlohmann::ordered_json& value) { print_json_text(indented(value)); }

void print_json_text(std::string_view json) { fmt::print("{}", prints_yaml ? to_yaml(json) : std::string{json}); }

}  // namespace stepdown
