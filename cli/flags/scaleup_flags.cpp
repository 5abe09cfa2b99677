#include "cli/flags/scaleup_flags.hpp"

#include <array>

#include "cli/flags/flag_types.hpp"
#include "controller/providers/common/syntax.hpp"
#include "io/codec/group_ranking.hpp"
#include "io/os/file.hpp"

namespace stepdown {
namespace {

// In the order of the enum.
constexpr std::array<std::string_view, 7> kExpanders{"random", "most-pods", "least-nodes", "least-waste",
                                                     "price",  "priority",  "least-cost"};

std::vector<Expander> parse_expanders(const std::string& text) {
  std::vector<Expander> chain;
  for (const std::string_view name : split(text, ',')) {
    const auto* known = std::ranges::find(kExpanders, name);
    if (known == kExpanders.end())
      throw Error("stepdown has no expander {}, only {}", name, fmt::join(kExpanders, ", "));
    const auto expander = static_cast<Expander>(known - kExpanders.begin());
    if (std::ranges::count(chain, expander) > 0) throw Error("{} is named twice", name);
    chain.push_back(expander);
  }
  if (chain.empty()) throw Error("expected one or more of {}", fmt::join(kExpanders, ", "));
  return chain;
}

void add_pod_flags(Command& command, ScaleUpPolicy& policy) {
  add_amount(command, "new-pod-scale-up-delay", policy.new_pod_delay, "Buy no node for a pod younger than this.");
  command.add({"bypassed-scheduler-names", "NAME,...", "",
               "Do not wait for these schedulers to call a pod unschedulable.", [&policy](const std::string& text) {
                 for (const std::string_view name : split(text, ',')) {
                   policy.bypassed_schedulers.emplace_back(name == "default-scheduler" ? "" : name);
                 }
               }});
  command.add("verify-unschedulable-pods", policy.verify_pods,
              "Buy no node for a pod that fits a present one, even though the scheduler refused it.");
}

void add_template_flags(Command& command, ScaleUpPolicy& policy) {
  add_keys(command, "status-taint", policy.status_taints, "A taint that a new node will not have.");
  command.add(
      "force-ds", policy.force_daemons,
      "Expect every matching DaemonSet on a new node, even one that is missing from the node it is modelled on.");
  add_amount(command, "node-info-cache-expire-time", policy.template_lifetime,
             "How long a group with no nodes is modelled on the last one that it had.");
}

void add_expander_flags(Command& command, ScaleUpPolicy& policy) {
  command.add({"expander", "NAME,...", "least-cost",
               fmt::format("How to choose among groups; each breaks the ties of the one before: {}.",
                           fmt::join(kExpanders, ", ")),
               [&policy](const std::string& text) { policy.expanders = parse_expanders(text); }});
  command.add({"price-table", "FILE", "",
               "Hourly prices, for the least-cost and price expanders, the order of scale-down and the cost metric.",
               [&policy](const std::string& path) { policy.prices = parse_price_table(read_file(path)); }});
  command.add(
      {"estimator", "binpacking", "binpacking", "How to count the nodes that pods need.", [](const std::string& name) {
         if (name != "binpacking") throw Error("expected binpacking");
       }});
}

void add_balance_flags(Command& command, BalancePolicy& balance) {
  command.add("balance-similar-node-groups", balance.enabled, "Give each new node to the smallest of similar groups.");
  add_keys(command, "balancing-ignore-label", balance.ignored_labels, "A label in which similar groups may differ.");
  add_keys(command, "balancing-label", balance.only_labels, "Call groups similar by these labels alone.");
  add_amount(command, "memory-difference-ratio", balance.memory_ratio, "How far similar groups' memory may differ.");
  add_amount(command, "max-allocatable-difference-ratio", balance.allocatable_ratio,
             "How far their allocatable resources may differ.");
  add_amount(command, "max-free-difference-ratio", balance.free_ratio,
             "How far the room that their DaemonSets leave may differ.");
}

void add_size_flags(Command& command, ScaleUpPolicy& policy) {
  add_amount(command, "max-nodes-total", policy.max_nodes_total, "The most ready and upcoming nodes; 0 is no limit.");
  add_amount(command, "max-nodes-per-scaleup", policy.max_nodes_per_scale_up,
             "The most nodes that one pass adds to one group; 0 is no limit.");
  command.add("enforce-node-group-min-size", policy.enforce_min_size,
              "Grow a group that is below its minimum, even if no pod needs it.");
  command.add("scale-up-from-zero", policy.from_zero, "Add nodes to a cluster that has no ready one.");
}

}  // namespace

void add_scale_up_flags(Command& command, ScaleUpPolicy& policy) {
  const std::string heading = std::exchange(command.group, "Scale-up");
  add_pod_flags(command, policy);
  add_template_flags(command, policy);
  add_expander_flags(command, policy);
  add_balance_flags(command, policy.balance);
  add_size_flags(command, policy);
  command.group = heading;
}

void check_scale_up_flags(const ScaleUpPolicy& policy) {
  if (std::ranges::count(policy.expanders, Expander::Price) > 0 && !policy.prices) {
    throw UsageError("--expander=price needs --price-table");
  }
  if (!policy.balance.only_labels.empty() && !policy.balance.ignored_labels.empty()) {
    throw UsageError("--balancing-label cannot be used with --balancing-ignore-label");
  }
}

}  // namespace stepdown
