#include "controller/reporting/gauges.hpp"

namespace stepdown {
namespace {

using Subject = PlanGauges::Subject;

std::string theirs(std::string_view name) { return fmt::format("cluster_autoscaler_{}", name); }
LabelValues label(std::string_view value) { return {std::string{value}}; }

template <class State>
double count_in(const Plan& plan) {
  return static_cast<double>(
      std::ranges::count_if(plan.nodes, [](const NodeVerdict& judged) { return judged.as<State>() != nullptr; }));
}

// Sums something of each node by its state. Every state has a series.
auto by_state(double (*amount)(const Node&)) {
  return [amount](const Subject& subject, GaugeValues& values) {
    for (const char* state : {"unremovable", "unneeded", "retiring", "deleting"}) values[label(state)] = 0;
    for (const NodeVerdict& judged : subject.plan.nodes) values[label(name_of(judged.verdict))] += amount(*judged.node);
  };
}

using Series = std::pair<LabelValues, double>;

// The first label is the node's name, so the series come in order.
auto of_retiring_nodes(Series (*series_of)(const NodeVerdict&, Time)) {
  return [series_of](const Subject& subject, GaugeValues& values) {
    for (const NodeVerdict& judged : subject.plan.nodes) {
      if (judged.as<verdict::Retiring>() != nullptr) values.insert(values.end(), series_of(judged, subject.plan.time));
    }
  };
}

}  // namespace

PlanGauges::PlanGauges(Metrics& metrics, const ReportingOptions& options) : metrics_(metrics) {
  add_own_gauges();
  add_retiring_gauges();
  add_cluster_gauges(options.max_nodes_total);
  add_limit_gauges();
  if (options.per_group_metrics) add_group_gauges();
}

void PlanGauges::add(const std::string& name, const std::string& help, Metrics::Names labels, Fill fill) {
  gauges_.emplace_back(metrics_.gauge_set(name, help, std::move(labels)), std::move(fill));
}

void PlanGauges::add(const std::string& name, const std::string& help,
                     const std::function<double(const Subject&)>& value) {
  add(name, help, {}, [value](const Subject& subject, GaugeValues& values) { values[{}] = value(subject); });
}

void PlanGauges::add_own_gauges() {
  add("stepdown_nodes", "Nodes, by verdict.", {"state"}, by_state([](const Node&) { return 1.0; }));
  add("stepdown_node_cpu_cores", "Allocatable cores, by their node's verdict.", {"state"},
      by_state([](const Node& node) { return node.allocatable.cpu.to_double(); }));
  add("stepdown_unremovable_nodes", "Nodes that stay, by reason.", {"reason"},
      [](const Subject& s, GaugeValues& values) {
        for (const NodeVerdict& judged : s.plan.nodes) {
          if (const auto* stays = judged.as<verdict::Unremovable>()) ++values[label(name_of(stays->why))];
        }
      });
  add("stepdown_blocking_pods", "Pods that may not be evicted from a node that could otherwise go.", {"reason"},
      [](const Subject& s, GaugeValues& values) {
        for (const NodeVerdict& judged : s.plan.nodes) {
          const auto why = judged.reason();
          if (!why || !std::holds_alternative<unremovable::BlockedByPod>(*why)) continue;
          std::map<BlockingPodReason, int> counts;
          for (const BlockingPod& blocker : judged.blockers) ++counts[blocker.reason];
          for (const auto& [reason, count] : counts) values[label(name_of(reason))] += count;
        }
      });
  add("stepdown_unregistered_instances_kept", "Instances that have not become nodes, and that we dare not end.",
      {"group", "reason"}, [](const Subject& s, GaugeValues& values) {
        for (const UnregisteredInstance& each : s.plan.cleanup.unregistered) {
          if (each.failed && each.kept) ++values[{each.group.str(), std::string{name_of(each.kept->reason)}}];
        }
      });
  add("stepdown_node_replacements", "Nodes that are due for replacement.", {"cause", "stage"},
      [](const Subject& s, GaugeValues& values) {
        for (const NodeVerdict& judged : s.plan.nodes) {
          const Departure* due = judged.replacement();
          if (due != nullptr) ++values[{std::string{name_of(due->cause)}, std::string{name_of(due->stage)}}];
        }
      });
  add("stepdown_paused", "1 while the pause annotation is set.",
      [](const Subject& s) { return s.plan.halt == HaltReason::Paused; });
  add("stepdown_scale_up_waiting_seconds", "For how long a group has been waiting for nodes.", {"group"},
      [](const Subject& s, GaugeValues& values) {
        for (const auto& [id, group] : s.memory.cluster.groups) {
          values[label(id.str())] = to_seconds(s.plan.time - group.waiting_for_nodes_since.value_or(s.plan.time));
        }
      });
  add("stepdown_cloud_view_age_seconds", "The age of the provider's view at the last pass.", {},
      [](const Subject& s, GaugeValues& values) {
        if (s.snapshot.cloud) values[{}] = std::max(0.0, to_seconds(s.plan.time - s.snapshot.cloud->as_of));
      });
}

void PlanGauges::add_retiring_gauges() {
  add("stepdown_overdue_build_seconds", "The age of a node's oldest build past --max-build-age.", {"node", "build"},
      [](const Subject& s, GaugeValues& values) {
        for (const NodeVerdict& judged : s.plan.nodes) {
          const auto oldest = std::ranges::find(judged.blockers, BlockingPodReason::OverdueBuild, &BlockingPod::reason);
          if (oldest == judged.blockers.end()) continue;
          values[{judged.node->name.str(), oldest->pod->key()}] =
              to_seconds(s.plan.time - oldest->pod->running_since());
        }
      });
  add("stepdown_retiring_seconds", "For how long a node has been retiring.", {"node"},
      of_retiring_nodes([](const NodeVerdict& judged, Time now) {
        return Series{label(judged.node->name.str()), to_seconds(now - *judged.spare_since())};
      }));
  add("stepdown_retiring_builds", "The builds that a retiring node waits for.", {"node"},
      of_retiring_nodes([](const NodeVerdict& judged, Time) {
        return Series{label(judged.node->name.str()), static_cast<double>(judged.blockers.size())};
      }));
  add("stepdown_retiring_oldest_build_seconds", "The age of the oldest of them.", {"node", "build"},
      of_retiring_nodes([](const NodeVerdict& judged, Time now) {
        const Pod& oldest = *judged.blockers.front().pod;
        return Series{{judged.node->name.str(), oldest.key()}, to_seconds(now - oldest.running_since())};
      }));
}

void PlanGauges::add_cluster_gauges(std::int32_t max_nodes_total) {
  add(theirs("cluster_safe_to_autoscale"), "1 unless too many nodes are unready.",
      [](const Subject& s) { return s.plan.cluster.healthy; });
  add(theirs("scale_down_in_cooldown"), "1 while a cooldown holds back removals.",
      [](const Subject& s) { return s.plan.cooldown.has_value(); });
  add(theirs("unneeded_nodes_count"), "Nodes whose pods could all move.",
      [](const Subject& s) { return count_in<verdict::Unneeded>(s.plan); });
  add(theirs("pending_node_deletions"), "Nodes whose removal is under way.",
      [](const Subject& s) { return count_in<verdict::Deleting>(s.plan); });
  add(theirs("max_nodes_count"), "The most nodes that the groups and --max-nodes-total allow.",
      [cap = max_nodes_total](const Subject& s) {
        double most = 0;
        for (const GroupState& group : s.plan.cluster.groups) most += group.group->max;
        return cap > 0 ? std::min<double>(most, cap) : most;
      });
  add(theirs("nodes_count"), "Nodes, by readiness.", {"state"}, [](const Subject& s, GaugeValues& values) {
    const NodeCounts& counts = s.plan.cluster.counts;
    values[label("ready")] = counts.ready;
    values[label("unready")] = counts.unready;
    values[label("notStarted")] = counts.not_started;
    values[label("unregistered")] = counts.unregistered;
    values[label("longUnregistered")] = counts.long_unregistered;
  });
  add(theirs("node_groups_count"), "Node groups.", {"node_group_type"}, [](const Subject& s, GaugeValues& values) {
    values = {{label("autoscaled"), 0}, {label("autoprovisioned"), 0}};
    for (const GroupState& group : s.plan.cluster.groups) {
      ++values[label(group.group->autoprovisioned ? "autoprovisioned" : "autoscaled")];
    }
  });
  add(theirs("unschedulable_pods_count"), "Pods that wait for a node.", {"type"},
      [](const Subject& s, GaugeValues& values) {
        double refused = 0;
        double untried = 0;
        for (const PodPtr& pod : s.plan.pending_pods) {
          if (pod->scheduling != Scheduling::Gated)
            ++(pod->scheduling == Scheduling::Unschedulable ? refused : untried);
        }
        values = {{label("unschedulable"), refused}, {label("scheduler_unprocessed"), untried}};
      });
  add(theirs("unremovable_nodes_count"), "Nodes that cannot go now, by the reason's number.", {"reason"},
      [](const Subject& s, GaugeValues& values) {
        for (const NodeVerdict& judged : s.plan.nodes) {
          if (const auto why = judged.reason()) ++values[{std::to_string(number_of(*why))}];
        }
      });
}

void PlanGauges::add_limit_gauges() {
  for (const auto& [resource, current, limits] :
       {std::tuple{kCpu, "cluster_cpu_current_cores", "cpu_limits_cores"},
        std::tuple{kMemory, "cluster_memory_current_bytes", "memory_limits_bytes"}}) {
    const Symbol which = resource;
    add(theirs(current), "The capacity of the nodes that are not being removed.", [which](const Subject& s) {
      Quantity total;
      for (const NodeVerdict& judged : s.plan.nodes) {
        if (judged.as<verdict::Deleting>() == nullptr) total += judged.node->capacity.get(which);
      }
      return total.to_double();
    });
    add(theirs(limits), "The bounds on that.", {"direction"}, [which](const Subject& s, GaugeValues& values) {
      values[label("minimum")] = s.plan.cluster.limits.min.get(which).to_double();
      values[label("maximum")] = s.plan.cluster.limits.max.get(which).to_double();
    });
  }
}

void PlanGauges::add_group_gauges() {
  const auto add_each = [&](const char* name, const char* help, int (*value)(const GroupState&)) {
    add(theirs(name), help, {"node_group"}, [value](const Subject& s, GaugeValues& values) {
      for (const GroupState& group : s.plan.cluster.groups) values[label(group.id().str())] = value(group);
    });
  };
  add_each("node_group_min_count", "A group's least size.", [](const GroupState& g) { return g.group->min; });
  add_each("node_group_max_count", "A group's greatest size.", [](const GroupState& g) { return g.group->max; });
  add_each("node_group_target_count", "A group's target size.", [](const GroupState& g) { return g.target; });
  add_each("node_group_healthiness", "1 if a group is healthy.", [](const GroupState& g) { return g.healthy ? 1 : 0; });
  add(theirs("node_group_backoff_status"), "1 while a group is backed off.", {"node_group", "reason"},
      [](const Subject& s, GaugeValues& values) {
        for (const auto& [id, group] : s.memory.cluster.groups) {
          if (group.backoff) values[{id.str(), group.backoff->fault.code}] = s.plan.time < group.backoff->until();
        }
      });
}

void PlanGauges::show(const Subject& subject) const {
  for (const auto& [replace, fill] : gauges_) {
    GaugeValues values;
    fill(subject, values);
    replace(std::move(values));
  }
}

void PlanGauges::clear() const {
  for (const auto& [replace, fill] : gauges_) replace({});
}

}  // namespace stepdown
