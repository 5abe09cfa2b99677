#include "cli/flags/help.hpp"

#include <map>
#include <sstream>

namespace stepdown {
namespace {

constexpr std::size_t kWidth = 100;

std::string wrap(const std::string& text, std::size_t indent) {
  std::string wrapped;
  std::string line;
  std::istringstream words{text};
  for (std::string word; words >> word;) {
    if (!line.empty() && indent + line.size() + word.size() >= kWidth) {
      wrapped += std::string(indent, ' ') + std::exchange(line, "") + "\n";
    }
    line += (line.empty() ? "" : " ") + word;
  }
  return wrapped + std::string(indent, ' ') + line + "\n";
}

std::string describe(const Flag& flag) {
  return fmt::format("  {}--{}{}{}  (default: {})\n{}", flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "",
                     flag.name, flag.bare ? "" : " ", flag.bare ? "" : flag.type,
                     flag.default_text.empty() ? "none" : flag.default_text, wrap(flag.help, 6));
}

bool is_in_short_help(const Flag& flag, const Command& command) {
  return command.main_flags.empty() || flag.group == "Flags" || std::ranges::count(command.main_flags, flag.name) > 0;
}

std::string describe_flags(const Command& command, bool all) {
  std::vector<std::string> groups;
  std::map<std::string, std::string> described;
  int left_out = 0;
  for (const Flag& flag : command.flags) {
    if (flag.hidden) continue;
    if (!all && !is_in_short_help(flag, command)) {
      ++left_out;
      continue;
    }
    if (!described.contains(flag.group)) groups.push_back(flag.group);
    described[flag.group] += describe(flag);
  }
  std::string text;
  for (const std::string& group : groups) text += fmt::format("\n{}:\n{}", group, described[group]);
  if (left_out > 0) text += fmt::format("\n--help-all lists {} more flags.\n", left_out);
  return text;
}

// A command that only holds others shows the first example of each.
std::vector<std::string> examples_of(const Command& command) {
  std::vector<std::string> examples = command.examples;
  for (const Command& subcommand : command.subcommands) {
    const std::vector<std::string> its = examples_of(subcommand);
    if (command.examples.empty() && !its.empty()) examples.push_back(its.front());
  }
  return examples;
}

}  // namespace

std::string help_text(std::string_view program, const Invocation& invocation) {
  const Command& command = *invocation.command;
  std::string text = wrap(command.summary, 0);
  if (!command.details.empty()) text += "\n" + wrap(command.details, 0);

  text += fmt::format("\nUsage:\n  {}{}{}", program, invocation.path, command.run ? "" : " COMMAND");
  for (const Positional& positional : command.positionals) text += " " + positional.name;
  if (command.trailing.target != nullptr) text += " [" + command.trailing.name + "...]";
  text += command.run && command.flags.empty() ? "\n" : " [flags]\n";

  if (!command.subcommands.empty()) text += "\nCommands:\n";
  for (const Command& subcommand : command.subcommands) {
    text += fmt::format("  {:<12}{}\n", subcommand.name, subcommand.summary);
  }
  text += "\nExamples:\n";
  for (const std::string& example : examples_of(command)) text += fmt::format("  {} {}\n", program, example);
  text += describe_flags(command, invocation.wants_all_flags);
  if (!command.run)
    text += fmt::format("\n\"{}{} COMMAND --help\" lists a command's flags.\n", program, invocation.path);
  return text;
}

}  // namespace stepdown
