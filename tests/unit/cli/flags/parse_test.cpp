#include "cli/flags/parse.hpp"

#include "cli/flags/completion.hpp"
#include "cli/flags/help.hpp"
#include "cli/flags/suggestion.hpp"
#include "cli/output/output.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

struct Program {
  bool enabled = true;
  bool all = false;
  std::int32_t count = 3;
  double threshold = 0.5;
  Duration wait = 10min;
  std::string name = "preset";
  std::string node;
  std::vector<std::string> files;
  Format format = Format::Table;
  Command root;

  Program() {
    Command command{.name = "node", .summary = "Explain a node.", .examples = {"explain node ci-1"}, .run = [] {}};
    command.positionals = {{"NAME", &node}};
    command.add("scale-down-enabled", enabled, "Remove nodes.");
    command.add("all", all, "Everywhere.").letter = 'A';
    command.add("count", count, "How many.").aliases = {"old-count", "v"};
    command.group = "Tuning";
    command.add("threshold", threshold, "How full.");
    command.add("wait", wait, "How long.");
    command.add("name", name, "Who.").hidden = true;
    command.add("file", files, "What to read.").letter = 'f';
    add_output_flag(command, format);
    root.subcommands.emplace_back(Command{.name = "explain"}).subcommands.push_back(std::move(command));
  }

  Invocation parse(std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"explain", "node", "ci-1"});
    return parse_command_line(root, std::move(flags));
  }
};

TEST_CASE_FIXTURE(Program, "flags read as Go's do") {
  const Invocation invocation = parse({"--scale_down-enabled=false", "-A", "--count", "-7", "--threshold=.25", "--wait",
                                       "1h30m", "--name=", "-f", "-", "--file=a_b,c", "-f[d,e]", "-o=json"});
  CHECK(invocation.path == " explain node");
  CHECK(node == "ci-1");
  CHECK(!enabled);
  CHECK(all);
  CHECK(count == -7);
  CHECK(threshold == 0.25);
  CHECK(wait == 90min);
  CHECK(name.empty());
  CHECK(files == std::vector<std::string>{"-", "a_b,c", "[d,e]"});
  CHECK(format == Format::Json);
}

TEST_CASE_FIXTURE(Program, "the last occurrence wins, under any name") {
  const Invocation invocation = parse({"--count=1", "--old-count=2", "--v=4", "--all", "--all=false"});
  CHECK(count == 4);
  CHECK(!all);
  CHECK(std::ranges::count(invocation.command->flags, true, &Flag::given) == 2);
}

TEST_CASE_FIXTURE(Program, "a wrong command line is refused by name") {
  CHECK_THROWS_WITH_AS(parse({"--wait=10"}), "--wait=10: expected a duration such as 30s or 1h30m", UsageError);
  CHECK_THROWS_WITH_AS(parse({"--count=3000000000"}), "--count=3000000000: out of range", UsageError);
  CHECK_THROWS_WITH_AS(parse({"--threshold=nan"}), "--threshold=nan: expected a number", UsageError);
  CHECK_THROWS_WITH_AS(parse({"--all=maybe"}), "--all=maybe: expected true or false", UsageError);
  CHECK_THROWS_WITH_AS(parse({"-o", "xml"}), "--output=xml: expected one of table|json|yaml", UsageError);
  CHECK_THROWS_WITH_AS(parse({"--cuont=1"}), "unknown flag --cuont; did you mean --count?", UsageError);
  CHECK_THROWS_WITH_AS(parse({"--count"}), "--count needs a value", UsageError);
  CHECK_THROWS_WITH_AS(parse({"--all", "false"}), "unexpected argument \"false\"", UsageError);
  CHECK_THROWS_WITH_AS((void)parse_command_line(root, {"explain", "node"}), "missing NAME", UsageError);
  CHECK_THROWS_WITH_AS((void)parse_command_line(root, {"explain", "x"}), "expected a command (node), not \"x\"",
                       UsageError);
}

TEST_CASE_FIXTURE(Program, "help gives defaults, groups and examples") {
  const Invocation invocation = parse({"--wait=1s", "--help"});
  CHECK(invocation.wants_help);
  const std::string help = help_text("kubectl stepdown", invocation);
  for (const char* part : {"kubectl stepdown explain node NAME [flags]", "--wait duration  (default: 10m)",
                           "Tuning:", "  kubectl stepdown explain node ci-1\n"}) {
    CHECK_MESSAGE(help.find(part) != std::string::npos, help);
  }
  CHECK(help.find("--name") == std::string::npos);
  CHECK(help.find("old-count") == std::string::npos);
}

TEST_CASE_FIXTURE(Program, "short help keeps to the main flags, and counts the others") {
  root.subcommands[0].subcommands[0].main_flags = {"wait"};
  const std::string brief = help_text("stepdown", parse({"--help"}));
  CHECK(brief.find("--wait") != std::string::npos);
  CHECK(brief.find("--count") != std::string::npos);
  CHECK(brief.find("--threshold") == std::string::npos);
  CHECK(brief.ends_with("--help-all lists 3 more flags.\n"));
  CHECK(help_text("stepdown", parse({"--help-all"})).find("--threshold") != std::string::npos);
}

TEST_CASE_FIXTURE(Program, "a kind and a name may be one word") {
  CHECK(parse_command_line(root, {"explain", "node/ci-2"}).path == " explain node");
  CHECK(node == "ci-2");
}

TEST_CASE("only a near miss gets a suggestion") {
  const std::vector<std::string> known{"--scale-down-unneeded-time", "--scale-down-unready-time", "--nodes"};
  CHECK(did_you_mean("--scale-down-uneeded-time", known) == "; did you mean --scale-down-unneeded-time?");
  CHECK(did_you_mean("--unready-time", known) == "; did you mean --scale-down-unready-time?");
  CHECK(did_you_mean("--no-such-flag", known).empty());
  CHECK(did_you_mean("-x", known).empty());
}

TEST_CASE_FIXTURE(Program, "completion offers commands, flags and their choices") {
  using Words = std::vector<std::string>;
  CHECK(completions(root, Words{"ex"}) == Words{"explain"});
  CHECK(completions(root, Words{"explain", ""}) == Words{"node"});
  CHECK(completions(root, Words{"explain", "node", "ci-1", "--th"}) == Words{"--threshold"});
  CHECK(completions(root, Words{"explain", "node", "--na"}).empty());
  CHECK(completions(root, Words{"explain", "node", "-o", "y"}) == Words{"yaml"});
  CHECK(completions(root, Words{"explain", "node", "--output=j"}) == Words{"--output=json"});
  CHECK(completions(root, Words{"explain", "node", "--output", "=", "j"}) == Words{"json"});
}

TEST_CASE("a table lines up, and its cells stay text") {
  Table table{{"NAME", "STATE", "WHY"}};
  table.add({"né\x1b[2J", {"gone", Colour::Red}, ""});
  CHECK(table.render(false) == "NAME        STATE   WHY\nné\\x1b[2J   gone\n");
  CHECK(table.render(true).ends_with("né\\x1b[2J   \x1b[31mgone\x1b[0m\n"));
}

}  // namespace
}  // namespace stepdown
