#include "cli/flags/cluster_flags.hpp"

#include "cli/flags/flag_types.hpp"
#include "controller/providers/common/syntax.hpp"

namespace stepdown {
namespace {

void set_limit(ResourceLimits& limits, const Symbol& resource, std::string_view text, std::int64_t unit) {
  const auto parts = split(text, ':');
  if (parts.size() != 2) throw Error("expected MIN:MAX");
  const int min = parse_count(parts[0], "the minimum");
  const int max = parse_count(parts[1], "the maximum");
  if (min > max) throw Error("the minimum is above the maximum");
  limits.min.erase(resource);
  if (min > 0) limits.min[resource] = Quantity::units(min * unit);
  limits.max[resource] = Quantity::units(max * unit);
}

void add_limit_flags(Command& command, ResourceLimits& limits) {
  const auto add_total = [&](Flag flag, const Symbol& resource, std::int64_t unit) {
    flag.set = [&limits, resource, unit](const std::string& text) { set_limit(limits, resource, text, unit); };
    flag.set(flag.default_text);
    command.add(std::move(flag));
  };
  add_total({"cores-total", "MIN:MAX", "0:320000", "Bounds on the cluster's cores."}, kCpu, 1);
  add_total({"memory-total", "MIN:MAX", "0:6400000", "Bounds on its memory, in GiB."}, kMemory, 1 << 30);
  command.add({"gpu-total", "TYPE:MIN:MAX", "", "Bounds on its GPUs of one type. Repeatable.",
               [&limits](const std::string& text) {
                 const auto colon = text.find(':');
                 if (colon == 0 || std::ranges::count(text, ':') != 2) throw Error("expected TYPE:MIN:MAX");
                 set_limit(limits, text.substr(0, colon), text.substr(colon + 1), 1);
               }});
}

}  // namespace

void add_cluster_policy_flags(Command& command, ClusterPolicy& policy) {
  command.group = "The cluster's limits and health";
  command.add({"node-selector", "SELECTOR", "", "Remove and retire only the nodes with these labels.",
               [&policy](const std::string& text) { policy.node_selector = Selector::parse(text); }});
  add_limit_flags(command, policy.limits);
  command.add("expendable-pods-priority-cutoff", policy.expendable_priority_cutoff,
              "A pod of lower priority gets no new node and, unless it is a build, keeps none.");
  add_keys(command, "startup-taint", policy.startup_taints, "A taint that says its node is still starting.").aliases = {
      "ignore-taint"};
  add_keys(command, "startup-taint-prefix", policy.startup_taint_prefixes, "The start of such taints' keys.");
  add_amount(command, "max-node-startup-time", policy.startup_time,
             "How long to wait for a Node that has registered to take pods.");
  add_amount(command, "ok-total-unready-count", policy.ok_unready_count, "This many unready nodes never halt scaling.");
  add_amount(command, "max-total-unready-percentage", policy.max_unready_percentage, "More do, above this percentage.");
  add_amount(command, "max-node-provision-time", policy.provision_time,
             "How long to wait for a node that was ordered.");
  command.add({"unregistered-node-removal-time", "duration", "the provision time",
               "How long an instance may go without a Node before it is deleted.", [&policy](const std::string& text) {
                 parse_value(text, policy.unregistered_time.emplace());
                 if (policy.unregistered_time <= 0s) throw Error("must be positive");
               }});
  command.add("force-delete-unregistered-nodes", policy.force_delete_unregistered,
              "Delete such instances even below their group's minimum.");
  add_amount(command, "initial-node-group-backoff-duration", policy.initial_backoff,
             "How long a group is passed over after it first fails to grow.");
  add_amount(command, "max-node-group-backoff-duration", policy.max_backoff,
             "That doubles with each failure, up to this.");
  add_amount(command, "node-group-backoff-reset-timeout", policy.backoff_reset,
             "It starts afresh after this long with no failure.");
}

}  // namespace stepdown
