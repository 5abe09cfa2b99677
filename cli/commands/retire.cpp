#include <cstdio>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "cli/commands/commands.hpp"
#include "cli/flags/flag_types.hpp"
#include "cli/flags/running_controller.hpp"
#include "cli/flags/source.hpp"
#include "cli/output/output.hpp"
#include "controller/node_calls.hpp"
#include "core/cluster/marks.hpp"
#include "core/scaledown/departure.hpp"
#include "io/edits/edits.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

constexpr Duration kProgressInterval = 2s;

struct RetireFlags {
  Source source;
  std::string ns;  // the controller's
  std::vector<std::string> names;
  std::optional<Selector> selector;
  bool undo = false;
  bool wait = false;
  bool dry_run = false;
  Duration timeout{};
};

void check_retire_usage(const RetireFlags& flags) {
  if (flags.names.empty() == !flags.selector) throw UsageError("give either the names of nodes, or -l SELECTOR");
  if (flags.wait && (flags.undo || flags.dry_run)) throw UsageError("--wait cannot be used with --undo or --dry-run");
  if (flags.timeout > 0s && !flags.wait) throw UsageError("--timeout needs --wait");
}

std::map<std::string, NodePtr> nodes_by_name(const kube::Client& client) {
  std::map<std::string, NodePtr> nodes;
  for (const NodePtr& node : list_nodes(client, {}).nodes) nodes.emplace(node->name.str(), node);
  return nodes;
}

// Throws before anything has changed, so that one mistyped name does not leave the job half done.
std::map<std::string, NodePtr> nodes_to_retire(const kube::Client& client, const RetireFlags& flags) {
  std::map<std::string, NodePtr> all = nodes_by_name(client);
  if (flags.selector) {
    std::erase_if(all, [&](const auto& entry) { return !flags.selector->matches(entry.second->labels); });
    if (all.empty()) throw Error("no node matches {}", flags.selector->str());
    return all;
  }
  std::map<std::string, NodePtr> named;
  for (std::string_view name : flags.names) {
    for (const std::string_view kind : {"node/", "nodes/"}) {
      if (name.starts_with(kind)) name.remove_prefix(kind.size());
    }
    const auto found = all.find(std::string{name});
    if (found == all.end()) throw Error("there is no node {}", name);
    named.insert(*found);
  }
  return named;
}

std::string_view annotate(const kube::Client& client, const Node& node, const RetireFlags& flags) {
  if (flags.undo ? !node.annotations.contains(kRetireAnnotation) : is_asked_to_retire(node)) {
    return flags.undo ? "was not asked to retire" : "has already been asked to retire";
  }
  if (flags.dry_run) return flags.undo ? "would no longer be retired" : "would be retired";
  NodeEdit edit{.node = node.name, .uid = node.uid};
  edit.annotations[kRetireAnnotation] = flags.undo ? std::nullopt : std::optional<Symbol>{"true"};
  const bool changed = edit_node(client, edit, {});
  if (!changed) return "has just changed or gone";
  if (!flags.undo) return "will be retired once its builds have ended";
  return is_marked_deleting(node) ? "is already being deleted" : "will not be retired";
}

struct Progress {
  std::string text;
  bool done = false;
};

struct ReplacementNews {
  std::string stage;
  std::string message;

  [[nodiscard]] bool is_emptied() const { return stage == name_of(departure::Emptied{}); }
  [[nodiscard]] bool has_begun() const { return is_emptied() || stage == name_of(departure::UnderWay{}); }
};

// A controller that only observes has no say, and a user who may not read the status hears of none.
std::vector<RunningController> acting_controllers(const kube::Client& client, const std::string& ns) try {
  std::vector<RunningController> controllers = list_controllers(client, ns, wall_now());
  std::erase_if(controllers, [](const RunningController& each) { return each.role == ControllerRole::Observe; });
  return controllers;
} catch (const kube::StatusError& error) {
  if (error.status != 403) throw;
  return {};
}

// Any tenant can make a ConfigMap that looks like a status, so one is believed only if it is the only one. That of a
// silent controller counts too, since it may be the real one. The result is empty if there is none.
std::string find_controller_namespace(const kube::Client& client) {
  std::set<std::string> homes;
  for (const RunningController& controller : acting_controllers(client, "")) homes.insert(controller.ns);
  if (homes.size() > 1) {
    throw UsageError("the namespaces {} each have a controller's status; name the real one with -n",
                     fmt::join(homes, " and "));
  }
  if (homes.empty()) return "";
  log::info("following the controller in the namespace {}", *homes.begin());
  return *homes.begin();
}

// By node.
std::map<std::string, ReplacementNews> read_replacement_news(const kube::Client& client, const std::string& home) {
  if (home.empty()) return {};
  std::map<std::string, ReplacementNews> news;
  JsonParser parser;
  for (const RunningController& controller : acting_controllers(client, home)) {
    if (!controller.alive) continue;
    const Json overview = parser.parse(controller.overview);
    for (const Json node : overview["replacements"].items()) {
      news[node["name"].text()] = {node["stage"].text(), node["message"].text()};
    }
  }
  return news;
}

// `news` is the controller's last word on the node, if it has said any.
Progress progress_of(const kube::Client& client, const Node& node, const ReplacementNews* news) {
  if (!is_asked_to_retire(node)) return {"is no longer to be retired", true};
  if (node.find_taint(kDeletionTaint) != nullptr) return {"is being removed"};
  if (node.find_taint(kReplacingTaint) == nullptr) {
    return {news != nullptr && !news->has_begun() ? "is " + news->message : "waits for the controller"};
  }

  All<Pod> builds = read_node_and_pods(client, node.name, {}).pods;
  std::erase_if(builds, [](const PodPtr& pod) { return !is_build(*pod); });
  if (!builds.empty()) {
    const PodPtr oldest = std::ranges::min(builds, {}, &Pod::running_since);
    return {fmt::format("waits for {}, the oldest {}", counted(builds.size(), "build"), oldest->key())};
  }
  if (news == nullptr || !news->has_begun()) return {"has no build left"};
  return {"is " + news->message, news->is_emptied()};
}

// Prints each node's progress that differs from its text in `shown`, and drops the nodes that are done.
void show_progress(const kube::Client& client, const std::string& home, std::map<std::string, NodePtr>& waited_for,
                   std::map<std::string, std::string>& shown) {
  const std::map<std::string, NodePtr> present = nodes_by_name(client);
  const std::map<std::string, ReplacementNews> news = read_replacement_news(client, home);
  for (auto each = waited_for.begin(); each != waited_for.end();) {
    const auto& [name, node] = *each;
    const auto current = present.find(name);
    const auto said = news.find(name);
    const Progress progress = current == present.end() || current->second->uid != node->uid
                                  ? Progress{"is gone", true}
                                  : progress_of(client, *current->second, said != news.end() ? &said->second : nullptr);
    if (shown[name] != progress.text) print_line(fmt::format("{} {}", name, progress.text));
    shown[name] = progress.text;
    each = progress.done ? waited_for.erase(each) : std::next(each);
  }
}

void await_retirement(const kube::Client& client, std::string home, std::map<std::string, NodePtr> waited_for,
                      Duration timeout) {
  std::map<std::string, std::string> shown;
  for (const auto start = Steady::now(); !waited_for.empty();) {
    std::fflush(stdout);
    if (timeout > 0s && since(start) >= timeout) {
      throw Error("{} still there after {}; the controller carries on", counted(waited_for.size(), "node"),
                  format_duration(timeout));
    }
    sleep_for({}, timeout > 0s ? std::min(timeout, kProgressInterval) : kProgressInterval);
    try {
      if (home.empty()) home = find_controller_namespace(client);
      show_progress(client, home, waited_for, shown);
    } catch (const kube::StatusError& error) {
      // A wait of hours must outlast a restart of the API server.
      if (error.status == 401 || error.status == 403) throw;
      log::warn("{}", error.what());
    }
  }
}

void retire(const RetireFlags& flags) {
  check_retire_usage(flags);
  const kube::Client client{cluster_config(flags.source)};
  const std::map<std::string, NodePtr> nodes = nodes_to_retire(client, flags);
  const std::string home = flags.wait && flags.ns.empty() ? find_controller_namespace(client) : flags.ns;
  for (const auto& [name, node] : nodes) {
    const std::string_view outcome = annotate(client, *node, flags);
    print_line(fmt::format("{} {}", name, outcome));
  }
  if (flags.wait) await_retirement(client, home, nodes, flags.timeout);
}

}  // namespace

Command retire_command() {
  Command command{.name = "retire",
                  .summary = "Replace nodes once their builds and runs have ended.",
                  .details =
                      "It only sets the annotation stepdown.dev/retire. The running controller does the rest, a "
                      "few nodes at a time.",
                  .examples = {"retire ci-7", "retire -l pool=ci --wait", "retire -l pool=ci --undo"}};
  auto& flags = command.keep<RetireFlags>();
  command.trailing = {"NODE", &flags.names};
  const auto select = [&flags](const std::string& text) {
    flags.selector = Selector::parse(text);
    // An unset shell variable must not retire the whole cluster.
    if (flags.selector->requirements.empty()) throw Error("must not be empty");
  };
  command.add({"selector", "SELECTOR", "", "The nodes with these labels, in place of names.", select}).letter = 'l';
  command.add("wait", flags.wait, "Show progress until they are gone, or beside another autoscaler, emptied.");
  add_amount(command, "timeout", flags.timeout, "With --wait, fail after this long.").default_text = "never";
  Flag& ns = command.add("namespace", flags.ns, "The controller's, whose status --wait believes.");
  ns.letter = 'n';
  ns.default_text = "the only one with a status";
  command.add("undo", flags.undo, "Take the request back.");
  command.add("dry-run", flags.dry_run, "Only list the nodes.");
  add_cluster_flags(command, flags.source);
  command.run = [&flags] { retire(flags); };
  return command;
}

}  // namespace stepdown
