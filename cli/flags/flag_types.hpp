#pragma once

// Kinds of flag that several commands have.

#include "cli/flags/command.hpp"
#include "core/model/symbol.hpp"
#include "io/log/log.hpp"
#include "io/net/url.hpp"

namespace stepdown {

// A number or duration that must not be negative.
template <class Number>
Flag& add_amount(Command& command, std::string name, Number& target, std::string help) {
  Flag& flag = command.add(std::move(name), target, std::move(help));
  flag.set = [&target](const std::string& text) {
    parse_value(text, target);
    if (target < Number{}) throw Error("must not be negative");
  };
  return flag;
}

inline Flag& add_keys(Command& command, std::string name, std::vector<Symbol>& keys, const std::string& help) {
  return command.add(
      {std::move(name), "KEY", "", help + " Repeatable.", [&keys](const std::string& key) { keys.emplace_back(key); }});
}

inline Flag& add_address(Command& command, std::string name, net::Address& address, std::string help) {
  return command.add({std::move(name), "HOST:PORT", address.str(), std::move(help),
                      [&address](const std::string& text) { address = net::Address::parse(text); }});
}

inline Flag& add_logging_format(Command& command) {
  const auto set = [](const std::string& name) {
    log::set_format(name == "json" ? log::Format::Json : log::Format::Text);
    // No error, because the first release took any value.
    if (name != "text" && name != "json") log::warn("--logging-format={} is neither text nor json; using text", name);
  };
  return command.add(
      {"logging-format", "text|json", "text", "How to write the log. With json, a line is an object.", set});
}

[[nodiscard]] inline bool was_given(const Command& command, std::string_view name) {
  return std::ranges::find(command.flags, name, &Flag::name)->given;
}

}  // namespace stepdown
