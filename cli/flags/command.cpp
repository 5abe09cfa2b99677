#include "cli/flags/command.hpp"

#include <charconv>
#include <cmath>

namespace stepdown {
namespace {

template <class Number>
void parse_number(std::string_view text, Number& value, std::string_view expected) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::result_out_of_range) throw Error("out of range");
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) throw Error("expected {}", expected);
}

template <class T>
Flag scalar(std::string name, std::string type, T& target, std::string default_text, std::string help) {
  return {.name = std::move(name),
          .type = std::move(type),
          .default_text = std::move(default_text),
          .help = std::move(help),
          .set = [&target](const std::string& text) { parse_value(text, target); },
          .bare = std::is_same_v<T, bool>};
}

}  // namespace

void parse_value(const std::string& text, bool& value) {
  const auto among = [&](std::initializer_list<std::string_view> words) { return std::ranges::count(words, text) > 0; };
  value = among({"1", "t", "T", "true", "True", "TRUE"});
  if (!value && !among({"0", "f", "F", "false", "False", "FALSE"})) throw Error("expected true or false");
}

void parse_value(const std::string& text, std::int32_t& value) { parse_number(text, value, "a whole number"); }

void parse_value(const std::string& text, std::int64_t& value) { parse_number(text, value, "a whole number"); }

void parse_value(const std::string& text, double& value) { parse_number(text, value, "a number"); }

void parse_value(const std::string& text, Duration& value) {
  const auto duration = parse_duration(text);
  if (!duration) throw Error("expected a duration such as 30s or 1h30m");
  value = *duration;
}

void Flag::give(const std::string& value) {
  try {
    set(value);
  } catch (const Error& error) {
    throw UsageError("--{}={}: {}", name, value, error.what());
  }
  given = true;
  values.push_back(value);
}

Flag& Command::add(Flag flag) {
  flag.group = group;
  return flags.emplace_back(std::move(flag));
}

Flag& Command::add(std::string flag, bool& target, std::string help) {
  return add(scalar(std::move(flag), "", target, fmt::to_string(target), std::move(help)));
}

Flag& Command::add(std::string flag, std::int32_t& target, std::string help) {
  return add(scalar(std::move(flag), "int", target, fmt::to_string(target), std::move(help)));
}

Flag& Command::add(std::string flag, std::int64_t& target, std::string help) {
  return add(scalar(std::move(flag), "int", target, fmt::to_string(target), std::move(help)));
}

Flag& Command::add(std::string flag, double& target, std::string help) {
  return add(scalar(std::move(flag), "number", target, fmt::to_string(target), std::move(help)));
}

Flag& Command::add(std::string flag, Duration& target, std::string help) {
  return add(scalar(std::move(flag), "duration", target, format_duration(target), std::move(help)));
}

Flag& Command::add(std::string flag, std::string& target, std::string help) {
  return add(
      {std::move(flag), "string", target, std::move(help), [&target](const std::string& text) { target = text; }});
}

Flag& Command::add(std::string flag, std::vector<std::string>& target, std::string help) {
  return add({std::move(flag), "string", "", std::move(help) + " Repeatable.",
              [&target](const std::string& text) { target.push_back(text); }});
}

}  // namespace stepdown
