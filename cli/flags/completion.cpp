#include "cli/flags/completion.hpp"

#include "controller/providers/common/syntax.hpp"

namespace stepdown {
namespace {

// The flag that is written so, if it takes a value.
const Flag* flag_with_value(const Command& command, std::string_view written) {
  const auto found = std::ranges::find_if(command.flags, [&](const Flag& flag) {
    return written == "--" + flag.name || written == std::string{'-', flag.letter};
  });
  return found != command.flags.end() && !found->bare ? &*found : nullptr;
}

std::vector<std::string> choices_of(const Flag* flag, const std::string& prefix) {
  std::vector<std::string> choices;
  if (flag == nullptr || flag->type.find('|') == std::string::npos) return choices;
  for (const std::string_view choice : split(flag->type, '|')) choices.push_back(prefix + std::string{choice});
  return choices;
}

std::vector<std::string> words_after(const Command& command, const std::string& previous, const std::string& typed) {
  if (const Flag* flag = flag_with_value(command, previous)) return choices_of(flag, "");
  if (const std::size_t equals = typed.find('='); equals != std::string::npos) {
    return choices_of(flag_with_value(command, typed.substr(0, equals)), typed.substr(0, equals + 1));
  }
  std::vector<std::string> words;
  for (const Command& subcommand : command.subcommands) words.push_back(subcommand.name);
  for (const Flag& flag : command.flags) {
    if (!flag.hidden && typed.starts_with('-')) words.push_back("--" + flag.name);
  }
  return words;
}

}  // namespace

std::vector<std::string> completions(const Command& root, std::span<const std::string> words) {
  // bash makes a word of its own of an equals sign.
  const std::string typed = words.empty() || words.back() == "=" ? "" : words.back();
  const Command* command = &root;
  std::string previous;
  for (const std::string& word : words.first(words.empty() ? 0 : words.size() - 1)) {
    const auto chosen = std::ranges::find(command->subcommands, word, &Command::name);
    if (chosen != command->subcommands.end()) command = &*chosen;
    if (word != "=") previous = word;
  }
  std::vector<std::string> offered = words_after(*command, previous, typed);
  std::erase_if(offered, [&](const std::string& word) { return !word.starts_with(typed); });
  return offered;
}

std::set<std::string> flag_names(const Command& root, std::string_view command) {
  const auto found = std::ranges::find(root.subcommands, command, &Command::name);
  if (found == root.subcommands.end()) throw UsageError("there is no command {}", command);
  std::set<std::string> names;
  for (const Flag& flag : found->flags) {
    names.insert(flag.name);
    names.insert(flag.aliases.begin(), flag.aliases.end());
  }
  return names;
}

}  // namespace stepdown
