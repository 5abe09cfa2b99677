#include <algorithm>
#include <set>
#include <tuple>

#include "cli/commands/commands.hpp"
#include "cli/flags/source.hpp"
#include "cli/output/fit_json.hpp"
#include "cli/output/output.hpp"
#include "cli/output/run_text.hpp"
#include "core/fit/pod_fit.hpp"
#include "core/fit/schedulers.hpp"
#include "core/fit/waiting.hpp"

namespace stepdown {
namespace {

struct ExplainPodFlags {
  Source source;
  Format format = Format::Table;
  std::string pod;
};

ExplainPodFlags& add_flags(Command& command) {
  auto& options = command.keep<ExplainPodFlags>();
  add_source_flags(command, options.source);
  add_output_flag(command, options.format);
  return options;
}

// "ci-1, ci-2, ci-3 and 12 more"
std::string some_names(const std::vector<NodeId>& nodes, const Ledger& ledger) {
  constexpr std::size_t kShown = 3;
  std::vector<Symbol> names;
  for (std::size_t i = 0; i < std::min(nodes.size(), kShown); ++i) names.push_back(ledger.node(nodes[i]).name);
  const std::string shown = fmt::to_string(fmt::join(names, ", "));
  return nodes.size() > kShown ? fmt::format("{} and {} more", shown, nodes.size() - kShown) : shown;
}

std::vector<PodFit::Reason> commonest_first(const PodFit& fit) {
  std::vector<PodFit::Reason> reasons = merge_shortages(fit.reasons);
  std::ranges::stable_sort(reasons, std::greater{}, [](const PodFit::Reason& reason) { return reason.nodes.size(); });
  return reasons;
}

// Of a pinned pod, only what keeps it off its own nodes is worth acting on.
std::vector<PodFit::Reason> reasons_that_matter(PodFit fit) {
  if (fit.pin && !fit.pin->nodes.empty()) {
    for (PodFit::Reason& reason : fit.reasons) {
      std::erase_if(reason.nodes, [&](NodeId node) { return !std::ranges::binary_search(fit.pin->nodes, node); });
    }
    std::erase_if(fit.reasons, [](const PodFit::Reason& reason) { return reason.nodes.empty(); });
  }
  return commonest_first(fit);
}

std::string pin_phrase(const Pin& pin, const Ledger& ledger) {
  return fmt::format("pinned by {} to {}", describe(pin.cause),
                     pin.nodes.empty() ? "a place that no node offers" : some_names(pin.nodes, ledger));
}

// Whether the pod is held to nodes that it does not fit, and whether it will when their builds have ended.
enum class Outlook : std::uint8_t { NotWaiting, WaitingHelps, WaitingIsFutile };

Outlook outlook_of(const Pod& pod, const PodFit& fit, Ledger& ledger) {
  if (!fit.pin || fit.pin->nodes.empty() || !fit.fits.empty() || pod.finished()) return Outlook::NotWaiting;
  return fits_once_builds_end(ledger, pod, *fit.pin) ? Outlook::WaitingHelps : Outlook::WaitingIsFutile;
}

void print_circumstances(const Pod& pod, const PodFit& fit, const Ledger& ledger) {
  if (!fit.fits_by_preempting.empty()) {
    print_line(fmt::format("By preempting pods of lower priority it would fit {} more: {}.",
                           fit.fits_by_preempting.size(), some_names(fit.fits_by_preempting, ledger)));
  }
  if (fit.pin)
    print_line(fmt::format("It is {}, so no new node could help.", pin_phrase(*fit.pin, ledger)), Colour::Yellow);
  if (pod.finished()) {
    print_line("It has finished, and needs no node.");
  } else if (!pod.node.empty()) {
    print_line(fmt::format("It is on {}, and was judged as if it had left.", pod.node));
  } else if (pod.scheduling == Scheduling::Gated) {
    print_line("It has scheduling gates: the scheduler will not try it until they are removed.", Colour::Yellow);
  }
  if (!has_default_filters(*pod.spec)) {
    print_line(fmt::format("Its scheduler is {}, whose rules may differ.", pod.spec->scheduler), Colour::Yellow);
  }
}

// The cures of the other reasons add a node, which is no use to a pinned pod.
bool is_cured_in_place(const FilterFailure& reason) {
  return std::holds_alternative<filter::Cordoned>(reason) || std::holds_alternative<filter::UntoleratedTaint>(reason) ||
         std::holds_alternative<filter::UnusableClaim>(reason);
}

std::string_view cure_for_pin(const Pod& pod, const Pin& pin, Outlook outlook) {
  const bool follower = pod.work->role == Role::Follower;
  if (follower && pin.nodes.empty()) return "find its anchor a node, or start the run again";
  if (outlook != Outlook::WaitingIsFutile) return cure(pin.cause);
  return follower ? "ask for less, or start the run again on a node that can take this pod"
                  : "ask for less, move that node's other pods, or let the pod use another node";
}

void print_cures(const Pod& pod, const PodFit& fit, Outlook outlook) {
  Table cures{{}, 2};
  std::set<std::string_view> cured;
  for (const auto& [reason, nodes] : reasons_that_matter(fit)) {
    if (fit.pin && !is_cured_in_place(reason)) continue;
    if (cured.insert(type_name(reason)).second) cures.add({type_name(reason), cure(reason)});
  }
  if (fit.pin && cured.empty()) cures.add({name_of(fit.pin->cause), cure_for_pin(pod, *fit.pin, outlook)});
  print_line();
  print_line("What to do:", Colour::Bold);
  cures.print();
}

void print_pod(const Pod& pod, Ledger& ledger, const Anchors& anchors) {
  const PodFit fit = judge_fit(ledger, pod);
  const std::string all = counted(ledger.size(), "node");
  if (fit.fits.empty()) {
    print_line(fmt::format("{} fits none of {}.", pod.key(), all), Colour::Red);
  } else {
    print_line(fmt::format("{} fits {} of {}: {}.", pod.key(), fit.fits.size(), all, some_names(fit.fits, ledger)),
               Colour::Green);
  }
  print_circumstances(pod, fit, ledger);
  print_run(pod, anchors);
  const Outlook outlook = outlook_of(pod, fit, ledger);
  if (outlook == Outlook::WaitingHelps) print_line("Waiting can help: it will fit there when other builds have ended.");
  if (outlook == Outlook::WaitingIsFutile) {
    print_line("Waiting cannot help: it would not fit there even if every other build had ended.", Colour::Red);
  }
  if (fit.reasons.empty()) return;

  Table reasons{{"NODES", "REASON", "WHY", "SUCH AS"}};
  for (const auto& [failure, nodes] : commonest_first(fit)) {
    reasons.add({std::to_string(nodes.size()),
                 {type_name(failure), Colour::Yellow},
                 sentence(failure),
                 {some_names(nodes, ledger), Colour::Dim}});
  }
  print_line();
  reasons.print();
  if (fit.fits.empty()) print_cures(pod, fit, outlook);
}

std::string gist(const PodFit& fit, const Ledger& ledger) {
  if (!fit.fits.empty()) return fmt::format("fits {}", some_names(fit.fits, ledger));
  const auto reasons = reasons_that_matter(fit);
  if (reasons.empty()) return "there are no nodes";
  const std::string why = sentence(reasons.front().failure);
  if (fit.pin) return fmt::format("{}: {}", pin_phrase(*fit.pin, ledger), why);
  return fmt::format("on {}, {}", counted(reasons.front().nodes.size(), "node"), why);
}

void print_pods(const std::vector<const Pod*>& pods, Ledger& ledger) {
  if (pods.empty()) return print_line("No pod is pending.");
  Table table{{"POD", "FITS", "BY PREEMPTING", "WHERE, OR MAINLY WHY NOT"}};
  std::size_t unplaced = 0;
  for (const Pod* pod : pods) {
    const PodFit fit = judge_fit(ledger, *pod);
    unplaced += fit.fits.empty() ? 1 : 0;
    table.add({pod->key(),
               {std::to_string(fit.fits.size()), fit.fits.empty() ? Colour::Red : Colour::Green},
               std::to_string(fit.fits_by_preempting.size()),
               (pod->scheduling == Scheduling::Gated ? "gated; " : "") + gist(fit, ledger) +
                   (outlook_of(*pod, fit, ledger) == Outlook::WaitingIsFutile ? "; waiting cannot help" : "")});
  }
  print_line(fmt::format("{} pending, each judged alone on {}; {} with nowhere to go.", counted(pods.size(), "pod"),
                         counted(ledger.size(), "node"), unplaced),
             Colour::Bold);
  print_line();
  table.print();
}

void explain_pod(const ExplainPodFlags& options) {
  if (options.pod.find('/') == std::string::npos)
    throw UsageError("name the pod as NAMESPACE/NAME, not \"{}\"", options.pod);
  const Objects objects = load_objects(options.source);
  const auto found = std::ranges::find(objects.pods, options.pod, &Pod::key);
  if (found == objects.pods.end()) throw Error("there is no pod {}", options.pod);
  Ledger ledger{objects};
  const Anchors anchors{objects.pods};
  if (options.format == Format::Json) return print_fits_as_json(std::vector{found->get()}, ledger, anchors);
  print_pod(**found, ledger, anchors);
}

void explain_pods(const ExplainPodFlags& options) {
  const Objects objects = load_objects(options.source);
  std::vector<const Pod*> pending;
  for (const PodPtr& pod : objects.pods) {
    if (pod->pending()) pending.push_back(pod.get());
  }
  std::ranges::sort(pending, {}, [](const Pod* pod) { return std::tie(pod->ns, pod->name); });
  Ledger ledger{objects};
  if (options.format == Format::Json) return print_fits_as_json(pending, ledger, Anchors{objects.pods});
  print_pods(pending, ledger);
}

}  // namespace

Command explain_pod_command() {
  Command command{.name = "pod",
                  .summary = "Show which nodes a pod fits, and why not the others.",
                  .details = "Applies kube-scheduler's filters. A pod that has a node is judged as if it had left it.",
                  .examples = {"explain pod ci/build-40", "explain pod ci/build-40 -f dump.json -o json"}};
  ExplainPodFlags& options = add_flags(command);
  command.positionals = {{"NAMESPACE/NAME", &options.pod}};
  command.run = [&options] { explain_pod(options); };
  return command;
}

Command explain_pods_command() {
  Command command{.name = "pods",
                  .summary = "Show where every pending pod fits.",
                  .details = "Each pod is judged alone, against the pods that have a node.",
                  .examples = {"explain pods", "explain pods -f dump.json -o json"}};
  command.run = [&options = add_flags(command)] { explain_pods(options); };
  return command;
}

}  // namespace stepdown
