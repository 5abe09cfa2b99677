#include "io/history/sources/pod_series.hpp"

#include <algorithm>
#include <cmath>

namespace stepdown::history {
namespace {

// What was last seen this shortly before the end may have lived on: a slow scrape, and a step of the subquery.
constexpr Duration kStillThere = 2min;

Time at_second(double unix) { return Time{std::chrono::seconds{std::llround(unix)}}; }
Quantity in_cores(double cores) { return Quantity::millis(std::llround(cores * 1000)); }
Quantity in_bytes(double bytes) { return Quantity::units(std::llround(bytes)); }

bool is_build(const PodSeries& pod) {
  return pod.role == Role::None ? pod.runs_to_completion > 0 : pod.role != Role::Service && !pod.placeholder;
}

// A pod that is deleted as it ends is never scraped as finished, and may have run on after a container ended.
std::optional<Time> end_of(const PodSeries& pod, Time until) {
  if (pod.finished > 0 && pod.container_ended > 0) return at_second(pod.container_ended);
  if (pod.finished > 0) return at_second(pod.started);  // the kubelet refused it
  const Time last = at_second(std::max({pod.started, pod.container_ended, pod.last_seen}));
  return until - last > kStillThere ? std::optional{last} : std::nullopt;
}

double request_of(const PodSeries& pod, double PodSeries::Requests::* resource) {
  return std::max(pod.containers.*resource + pod.sidecars.*resource, pod.largest_init.*resource);
}

void add_usage(const UsageSeries& usage, Duration duration, PastBuild& build) {
  // What Docker in Docker starts may be counted elsewhere.
  if (usage.cpu_seconds.contains("dind") || usage.cpu_seconds.contains("docker")) return;
  if (usage.memory_peak > 0) build.memory_peak = in_bytes(usage.memory_peak);
  double seconds = 0;
  for (const auto& [container, used] : usage.cpu_seconds) seconds += used;
  if (seconds > 0 && duration > 0s) build.cpu_used = in_cores(seconds / to_seconds(duration));
}

std::vector<PastNode> nodes_of(const ClusterSeries& series, Time since, Time until) {
  std::map<std::pair<Symbol, double>, PastNode> nodes;
  for (const auto& [key, node] : series.nodes) {
    const Time from = std::max(at_second(key.second), since);
    const Time to = until - at_second(node.last_seen) > kStillThere ? at_second(node.last_seen) : until;
    if (to > from) nodes[key] = {key.first, from, to - from, in_cores(node.cpu), in_bytes(node.memory)};
  }
  for (const auto& [key, pod] : series.pods) {
    const auto later = nodes.upper_bound({pod.node, pod.started});
    if (!is_build(pod) || at_second(pod.created) < since || later == nodes.begin()) continue;
    if (PastNode& node = std::prev(later)->second; node.name == pod.node) ++node.builds;
  }
  std::vector<PastNode> all;
  all.reserve(nodes.size());
  for (const auto& [key, node] : nodes) all.push_back(node);
  std::ranges::stable_sort(all, {}, &PastNode::from);
  return all;
}

void note_gaps(const ClusterSeries& series, Gathered& gathered) {
  const std::size_t all = gathered.builds.size();
  if (const auto count =
          std::ranges::count_if(gathered.builds, [](const PastBuild& each) { return each.job.empty(); })) {
    gathered.gaps.push_back(
        fmt::format("{} of {} builds name no job; start kube-state-metrics with --metric-labels-allowlist=pods=[*] and "
                    "--metric-annotations-allowlist=pods=[stepdown.dev/job,job.runner.gitlab.com/name,"
                    "workflows.argoproj.io/node-name,runUrl,buildkite.com/pipeline-slug,buildkite.com/step-key]",
                    count, all));
  }
  if (const auto count = std::ranges::count(gathered.builds, std::optional<Quantity>{}, &PastBuild::memory_peak)) {
    gathered.gaps.push_back(fmt::format(
        "{} of {} builds have no usage; {}", count, all,
        series.usage.empty() ? "have Prometheus scrape the kubelets' /metrics/cadvisor"
                             : "they were shorter than a scrape, shared a pod's name, or ran Docker in Docker"));
  }
  if (series.nodes.empty()) {
    gathered.gaps.emplace_back("there is no kube_node_created; turn on kube-state-metrics' resource \"nodes\"");
  }
}

}  // namespace

Gathered interpret(const ClusterSeries& series, Time since, Time until) {
  std::map<std::pair<Symbol, std::string>, std::size_t> pods_with_name;
  for (const auto& [key, pod] : series.pods) ++pods_with_name[{std::get<0>(key), std::get<1>(key)}];

  Gathered gathered{.nodes = nodes_of(series, since, until)};
  for (const auto& [key, pod] : series.pods) {
    if (!is_build(pod) || at_second(pod.created) < since) continue;
    const std::optional<Time> end = pod.started > 0 ? end_of(pod, until) : std::nullopt;
    if (!end) {
      ++gathered.unfinished;
      continue;
    }
    const Duration duration = std::max(*end - at_second(pod.started), Duration{});
    PastBuild build{.arrival = at_second(pod.created).time_since_epoch(),
                    .duration = duration,
                    .ns = std::get<0>(key),
                    .job = pod.job,
                    .run = pod.run,
                    .cpu = in_cores(request_of(pod, &PodSeries::Requests::cpu)),
                    .memory = in_bytes(request_of(pod, &PodSeries::Requests::memory)),
                    .oom_killed = pod.oom_killed > 0};
    const auto usage = series.usage.find({build.ns, std::get<1>(key)});
    if (usage != series.usage.end() && pods_with_name[usage->first] == 1) add_usage(usage->second, duration, build);
    gathered.builds.push_back(std::move(build));
  }
  note_gaps(series, gathered);
  return gathered;
}

}  // namespace stepdown::history
