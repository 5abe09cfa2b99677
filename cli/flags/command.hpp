#pragma once

// Commands and their flags as plain values. parse.hpp reads a command line into them, and help.hpp describes them.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/model/error.hpp"
#include "core/model/time.hpp"

namespace stepdown {

// The command line is wrong: exit 2, where any other exception is exit 1.
class UsageError : public Error {
 public:
  using Error::Error;
};

struct Flag {
  std::string name;  // without dashes
  std::string type;  // what help calls its value: "duration", "FILE"
  std::string default_text;
  std::string help;
  // Called for each occurrence, in command-line order. An Error from it becomes a usage error that names the flag.
  std::function<void(const std::string&)> set;
  bool bare = false;  // like a bool: alone it means "true", and a value needs the equals sign
  bool hidden = false;
  char letter = 0;
  std::vector<std::string> aliases;  // other names, which help leaves out
  std::string group;
  bool given = false;
  std::vector<std::string> values;  // as they were given

  // Sets it as a command line does. Throws UsageError.
  void give(const std::string& value);
};

struct Positional {
  std::string name;
  std::string* target;
};

// Takes any number of further arguments.
struct TrailingArguments {
  std::string name;
  std::vector<std::string>* target = nullptr;
};

// Go's syntax for each type. They throw an Error that says what was expected.
void parse_value(const std::string& text, bool& value);
void parse_value(const std::string& text, std::int32_t& value);
void parse_value(const std::string& text, std::int64_t& value);
void parse_value(const std::string& text, double& value);
void parse_value(const std::string& text, Duration& value);

struct Command {
  std::string name;
  std::string summary;
  std::string details;
  std::vector<std::string> examples;     // each without the program's name: "plan -f dump.json"
  std::function<void()> run;             // empty if it only holds subcommands
  std::function<void(Command&)> settle;  // runs first, for flags that depend on which others were given
  std::vector<Command> subcommands;
  std::vector<Positional> positionals;  // all required
  TrailingArguments trailing;
  std::list<Flag> flags;        // references to them stay valid, also when the command is moved
  std::string group = "Flags";  // the heading in help of the flags that are added next
  std::vector<std::shared_ptr<void>> kept;
  // If there are any, --help shows only these and the flags under "Flags", and leaves the rest to --help-all.
  std::vector<std::string> main_flags;

  // A value for flags to write to and `run` to read, which lives as long as the command.
  template <class T>
  T& keep() {
    return *static_cast<T*>(kept.emplace_back(std::make_shared<T>()).get());
  }

  Flag& add(Flag flag);
  // What the target holds now is the default. Of several occurrences the last wins.
  Flag& add(std::string flag, bool& target, std::string help);
  Flag& add(std::string flag, std::int32_t& target, std::string help);
  Flag& add(std::string flag, std::int64_t& target, std::string help);
  Flag& add(std::string flag, double& target, std::string help);
  Flag& add(std::string flag, Duration& target, std::string help);
  Flag& add(std::string flag, std::string& target, std::string help);
  // Each occurrence appends one value, commas and all.
  Flag& add(std::string flag, std::vector<std::string>& target, std::string help);

  template <class T>
  Flag& add_choice(std::string flag, T& target, std::vector<std::pair<std::string, T>> choices, std::string help) {
    Flag added{.name = std::move(flag), .help = std::move(help)};
    for (const auto& [word, value] : choices) {
      added.type += (added.type.empty() ? "" : "|") + word;
      if (value == target && added.default_text.empty()) added.default_text = word;
    }
    added.set = [&target, choices, words = added.type](const std::string& text) {
      const auto choice = std::ranges::find(choices, text, &std::pair<std::string, T>::first);
      if (choice == choices.end()) throw Error("expected one of {}", words);
      target = choice->second;
    };
    return add(std::move(added));
  }
};

}  // namespace stepdown
