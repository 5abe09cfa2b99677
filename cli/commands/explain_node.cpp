#include "cli/commands/commands.hpp"
#include "cli/commands/explain_past.hpp"
#include "cli/commands/one_pass.hpp"
#include "cli/output/verdict_text.hpp"

namespace stepdown {
namespace {

struct ExplainNodeFlags {
  OnePass pass;
  std::string node;
};

void print_pods(const NodeVerdict& judged, Time now) {
  if (!judged.blockers.empty()) {
    Table blockers{{"REASON", "AGE", "RUN", "BLOCKER"}};
    for (const BlockingPod& blocker : judged.blockers) {
      const Symbol& run = blocker.pod->ties.run;
      blockers.add({{name_of(blocker.reason), Colour::Yellow},
                    age_of(*blocker.pod, now),
                    run.empty() ? "-" : run.str(),
                    sentence(blocker)});
    }
    print_line();
    blockers.print();
  }
  if (!judged.moves.empty()) {
    Table moves{{"POD", "HAS ROOM ON"}};
    for (const Move& move : judged.moves) moves.add({move.pod->key(), move.to->name.str()});
    print_line();
    moves.print();
  }
}

void explain_node(const ExplainNodeFlags& options) {
  if (const kube::Client* client = options.pass.client()) {
    JsonParser parser;
    if (!find_by_name(*client, kube::resources::kNodes, options.node, parser)) {
      return explain_gone_node(*client, options.pass.controller_namespace(), options.node, options.pass.format);
    }
  }
  const Report report = options.pass.run();
  const Plan& plan = report.plan;
  const auto found =
      std::ranges::find(plan.nodes, options.node, [](const NodeVerdict& each) { return each.node->name.str(); });
  if (found == plan.nodes.end()) throw Error("there is no node {}", options.node);
  const NodeVerdict& judged = *found;
  if (options.pass.format == Format::Json)
    return print_json_text(fmt::format("{{\"nodes\":[{}]}}\n", node_json(judged, plan.time)));

  const auto why = judged.reason();
  print_line(fmt::format("{} is {}{}: {}.", options.node, name_of(judged.verdict),
                         why ? fmt::format(" ({})", name_of(*why)) : "", verdict_in_brief(judged, plan.time)),
             colour_of(judged.verdict));
  if (const auto* stays = judged.as<verdict::Unremovable>(); stays != nullptr && stays->cannot_retire) {
    print_line(fmt::format("It cannot retire: {}.", sentence(*stays->cannot_retire, judged)));
  }
  if (judged.as<verdict::Deleting>() == nullptr) {
    print_line(
        fmt::format("Its utilization is {:.0f}%, of {}.", 100 * judged.utilization.share, judged.utilization.resource));
  }
  if (!judged.group.empty()) print_line(fmt::format("Its group is {}.", judged.group));
  print_holds(plan);
  print_pods(judged, plan.time);
  print_cures({&judged, 1});
}

}  // namespace

Command explain_node_command() {
  Command command{.name = "node",
                  .summary = "Show why a node stays, where its pods would go, or why it went.",
                  .details =
                      "The verdict is that of the whole plan, so it goes by the controller's flags. "
                      "The controller's journal tells of a node that has gone, for a day.",
                  .examples = {"explain node ci-7", "explain node ci-7 --retire-nodes -f dump.json"}};
  auto& options = command.keep<ExplainNodeFlags>();
  options.pass.add_to(command);
  command.positionals = {{"NAME", &options.node}};
  command.run = [&options] { explain_node(options); };
  return command;
}

}  // namespace stepdown
