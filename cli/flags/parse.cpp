#include "cli/flags/parse.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/flags/suggestion.hpp"

namespace stepdown {
namespace {

// Respells what pflag reads and CLI11 does not: --a_b, --empty= and -o=json.
std::vector<std::string> respell(const std::vector<std::string>& arguments, const Command& command) {
  std::vector<std::string> respelt;
  for (std::string argument : arguments) {
    const auto equals = std::min(argument.find('='), argument.size());
    if (argument.starts_with('-') && equals == 2 && argument.size() > 2) {
      const auto flag = std::ranges::find(command.flags, argument[1], &Flag::letter);
      if (flag != command.flags.end()) argument = "--" + flag->name + argument.substr(2);
    }
    if (!argument.starts_with("--")) {
      respelt.push_back(std::move(argument));
      continue;
    }
    const auto name_end = std::ranges::find(argument, '=');
    std::replace(argument.begin(), name_end, '_', '-');
    const bool empty_value = argument.end() - name_end == 1;
    respelt.push_back(argument.substr(0, argument.size() - (empty_value ? 1 : 0)));
    if (empty_value) respelt.emplace_back();
  }
  return respelt;
}

void declare(CLI::App& app, Flag& flag) {
  std::string names = "--" + flag.name;
  for (const std::string& alias : flag.aliases) names += ",--" + alias;
  if (flag.letter != 0) names += fmt::format(",-{}", flag.letter);
  const CLI::callback_t set = [&flag](const CLI::results_t& values) {
    flag.give(values.back());
    return true;
  };
  app.add_option(names, set)->expected(flag.bare ? 0 : 1)->take_last()->trigger_on_parse();
}

[[noreturn]] void refuse_flag(const std::string& typed, const Command& command) {
  std::vector<std::string> known;
  for (const Flag& flag : command.flags) {
    if (!flag.hidden) known.push_back("--" + flag.name);
  }
  throw UsageError("unknown flag {}{}", typed, did_you_mean(typed, known));
}

// As kubectl does, reads "pod/NAME" as "pod NAME".
void split_kind_from_name(std::vector<std::string>& arguments, const Command& command) {
  const std::string word = arguments.front();
  const std::size_t slash = word.find('/');
  const auto kind = std::ranges::find(command.subcommands, word.substr(0, slash), &Command::name);
  if (slash == std::string::npos || kind == command.subcommands.end()) return;
  arguments.front() = word.substr(slash + 1);
  arguments.insert(arguments.begin(), kind->name);
}

void set_flags(Command& command, const std::vector<std::string>& arguments) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  for (Flag& flag : command.flags) declare(app, flag);
  std::vector<std::string> reversed = respell(arguments, command);
  // Other flags may log as they are set.
  std::ranges::stable_partition(reversed,
                                [](const std::string& word) { return word.starts_with("--logging-format="); });
  std::ranges::reverse(reversed);
  try {
    app.parse(reversed);
  } catch (const CLI::ArgumentMismatch&) {
    throw UsageError("{} needs a value", arguments.back());
  }

  std::vector<std::string> rest = app.remaining();
  std::erase(rest, "--");
  for (const std::string& word : rest) {
    if (word.starts_with('-')) refuse_flag(word.substr(0, word.find('=')), command);
  }
  const std::size_t wanted = command.positionals.size();
  if (rest.size() > wanted && command.trailing.target == nullptr)
    throw UsageError("unexpected argument \"{}\"", rest[wanted]);
  if (rest.size() < wanted) throw UsageError("missing {}", command.positionals[rest.size()].name);
  for (std::size_t i = 0; i < wanted; ++i) *command.positionals[i].target = rest[i];
  if (command.trailing.target != nullptr)
    command.trailing.target->assign(rest.begin() + std::ssize(command.positionals), rest.end());
}

}  // namespace

Invocation parse_command_line(Command& root, std::vector<std::string> arguments) {
  if (!arguments.empty() && arguments.front() == "help") arguments.front() = "--help";
  const bool wants_all_flags = std::erase(arguments, "--help-all") > 0;
  const bool wants_help = std::erase(arguments, "--help") + std::erase(arguments, "-h") > 0 || wants_all_flags;

  Command* command = &root;
  std::string path;
  while (!arguments.empty() && !command->subcommands.empty()) {
    split_kind_from_name(arguments, *command);
    const auto chosen = std::ranges::find(command->subcommands, arguments.front(), &Command::name);
    if (chosen == command->subcommands.end()) break;
    command = &*chosen;
    path += " " + command->name;
    arguments.erase(arguments.begin());
  }
  if (!command->run && (!wants_help || !arguments.empty())) {
    std::vector<std::string> names;
    for (const Command& subcommand : command->subcommands) names.push_back(subcommand.name);
    const std::string found =
        arguments.empty() ? ""
                          : fmt::format(", not \"{}\"{}", arguments.front(), did_you_mean(arguments.front(), names));
    throw UsageError("expected a command ({}){}", fmt::join(names, ", "), found);
  }
  if (!wants_help) set_flags(*command, arguments);
  return {command, path, wants_help, wants_all_flags};
}

}  // namespace stepdown
