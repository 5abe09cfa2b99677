#include "cli/flags/completion.hpp"

#include "cli/commands/commands.hpp"

namespace stepdown {
namespace {

// Where stepdown offers nothing, each falls back on the names of files.
constexpr std::string_view kBashScript = R"(_stepdown() {{
  mapfile -t COMPREPLY < <("${{COMP_WORDS[0]}}" {} "${{COMP_WORDS[@]:1:COMP_CWORD}}")
}}
complete -o default -F _stepdown stepdown
)";

constexpr std::string_view kZshScript = R"sh(#compdef stepdown
_stepdown() {{
  local -a offered=(${{(f)"$("$words[1]" {} "${{(@)words[2,CURRENT]}}")"}})
  compadd -a offered || _files
}}
compdef _stepdown stepdown
)sh";

Command shell_command(const std::string& shell, std::string_view script) {
  return {.name = shell,
          .summary = fmt::format("Print the script for {}.", shell),
          .examples = {"completion " + shell},
          .run = [script] { fmt::print(fmt::runtime(script), kCompleteCommand); }};
}

}  // namespace

Command completion_command() {
  Command command{.name = "completion",
                  .summary = "Print a script that completes commands and flags in a shell.",
                  .details = "Put \"source <(stepdown completion bash)\" in ~/.bashrc, or the like in ~/.zshrc."};
  command.subcommands.push_back(shell_command("bash", kBashScript));
  command.subcommands.push_back(shell_command("zsh", kZshScript));
  return command;
}

}  // namespace stepdown
