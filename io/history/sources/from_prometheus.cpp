#include "io/history/sources/from_prometheus.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/ranges.h>
#include <re2/re2.h>

#include "core/engines/classify.hpp"
#include "io/history/sources/pod_series.hpp"
#include "io/log/log.hpp"

namespace stepdown::history {
namespace {

constexpr Duration kLongestWindow = 24h;
constexpr Duration kShortestWindow = 5min;

// As kube-state-metrics writes a key: "tekton.dev/pipelineTask" is "tekton_dev_pipeline_task".
std::string exported_key(std::string_view key) {
  static const RE2 kInvalid{"[^a-zA-Z0-9_]"};
  static const RE2 kWordStart{"([a-z0-9])([A-Z])"};
  std::string name{key};
  RE2::GlobalReplace(&name, kInvalid, "_");
  RE2::GlobalReplace(&name, kWordStart, R"(\1_\2)");
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name;
}

void keep_largest(double& known, double value) { known = std::max(known, value); }

ClusterSeries::PodKey pod_key(const Series& series) {
  return {series.label("namespace"), series.label("pod"), series.label("uid")};
}

// Reads one window. Reading it again, or a part of it, changes nothing.
class WindowReader {
 public:
  WindowReader(Prometheus& prometheus, const PrometheusScope& scope, Time end, Duration length, ClusterSeries& into)
      : prometheus_(prometheus), scope_(scope), end_(end), range_(fmt::format("{}ms", length.count())), into_(into) {}

  // False if it has no pods.
  bool read() {
    read_nodes();
    const std::vector<Series> created = ask(by_pod(most(of_pods("kube_pod_created"))));
    if (created.empty()) return false;
    for (const Series& series : created) keep_largest(into_.pods[pod_key(series)].created, series.value);
    read_lives();
    read_requests();
    read_work();
    read_usage();
    return true;
  }

 private:
  std::vector<Series> ask(const std::string& expression) { return prometheus_.query(expression, end_); }

  [[nodiscard]] std::string select(std::string_view metric, std::vector<std::string> matchers = {}) const {
    matchers.insert(matchers.end(), scope_.matchers.begin(), scope_.matchers.end());
    return fmt::format("{}{{{}}}", metric, fmt::join(matchers, ","));
  }
  [[nodiscard]] std::string of_pods(std::string_view metric, std::vector<std::string> matchers = {}) const {
    if (!scope_.ns.empty()) matchers.push_back(label_matcher("namespace", scope_.ns));
    return select(metric, std::move(matchers));
  }
  [[nodiscard]] std::string most(const std::string& selector) const {
    return fmt::format("max_over_time({}[{}])", selector, range_);
  }
  [[nodiscard]] std::string most_by_minute(const std::string& expression) const {
    return fmt::format("max_over_time(({})[{}:1m])", expression, range_);
  }
  // Also merges the series of several replicas of the exporter.
  static std::string by_pod(const std::string& expression, std::string_view more = "") {
    return fmt::format("max by (namespace,pod,uid{}) ({})", more, expression);
  }

  void read_figure(double PodSeries::* figure, const std::string& expression) {
    for (const Series& series : ask(by_pod(expression) + " > 0")) {
      keep_largest(into_.pods[pod_key(series)].*figure, series.value);
    }
  }

  void read_lives() {
    read_figure(&PodSeries::started, most(of_pods("kube_pod_start_time")));
    read_figure(&PodSeries::container_ended, most(of_pods("kube_pod_completion_time")));
    read_figure(&PodSeries::last_seen, most_by_minute(fmt::format("timestamp({})", of_pods("kube_pod_created"))));
    read_figure(&PodSeries::finished, most(of_pods("kube_pod_status_phase", {R"(phase=~"Succeeded|Failed")"})));
    read_figure(&PodSeries::runs_to_completion, most(of_pods("kube_pod_restart_policy", {R"(type!="Always")"})));
    read_figure(&PodSeries::oom_killed,
                most(of_pods("kube_pod_container_status_terminated_reason", {R"(reason="OOMKilled")"})));
  }

  void read_requests() {
    const auto each_container = [&](std::string_view metric) {
      return by_pod(most(of_pods(metric, {R"(resource=~"cpu|memory")"})), ",container,resource");
    };
    const auto read_total = [&](PodSeries::Requests PodSeries::* part, std::string_view how, const std::string& each) {
      for (const Series& series : ask(fmt::format("{} by (namespace,pod,uid,resource) ({})", how, each))) {
        PodSeries::Requests& requests = into_.pods[pod_key(series)].*part;
        keep_largest(series.label("resource") == "cpu" ? requests.cpu : requests.memory, series.value);
      }
    };
    const std::string inits = each_container("kube_pod_init_container_resource_requests");
    const std::string sidecars = most(of_pods("kube_pod_init_container_info", {R"(restart_policy="Always")"}));
    read_total(&PodSeries::containers, "sum", each_container("kube_pod_container_resource_requests"));
    read_total(&PodSeries::largest_init, "max", inits);
    read_total(&PodSeries::sidecars, "sum", fmt::format("{} and on (namespace,pod,uid,container) {}", inits, sidecars));
  }

  // Labels are many, so only what they mean is kept beyond the window.
  void read_work() {
    std::map<ClusterSeries::PodKey, Series> described;
    for (const std::string_view metric : {"kube_pod_info", "kube_pod_labels", "kube_pod_annotations"}) {
      for (Series& series : ask(most(of_pods(metric)))) {
        Series& known = described[pod_key(series)];
        known.labels.merge(series.labels);
      }
    }
    for (const auto& [key, series] : described) {
      PodSeries& pod = into_.pods[key];
      if (const std::string node = series.label("node"); !node.empty()) pod.node = node;
      const Work work = classify({.name = series.label("pod"),
                                  .owner_kind = series.label("created_by_kind"),
                                  .owner_name = series.label("created_by_name"),
                                  .find_label = lookup_in(series, "label_"),
                                  .find_annotation = lookup_in(series, "annotation_"),
                                  .find_env = [](std::string_view) { return std::optional<std::string>{}; }});
      if (work.role == Role::None) continue;
      pod.role = work.role;
      pod.placeholder = work.placeholder;
      pod.job = work.job;
      pod.run = work.run;
    }
  }

  PodMetadata::Lookup lookup_in(const Series& series, std::string_view prefix) {
    return [this, &series, prefix](std::string_view key) -> std::optional<std::string> {
      auto exported = exported_keys_.find(key);
      if (exported == exported_keys_.end()) exported = exported_keys_.emplace(key, exported_key(key)).first;
      const auto found = series.labels.find(std::string{prefix} + exported->second);
      return found != series.labels.end() ? std::optional{found->second} : std::nullopt;
    };
  }

  // The pod's peak is of each minute's sum: steps peak in turn, and an ended one's series lingers for five minutes.
  void read_usage() {
    const std::vector<std::string> containers{R"(container!="")", R"(container!="POD")"};
    const std::string each_minute =
        fmt::format("sum by (namespace,pod) (max by (namespace,pod,container) (max_over_time({}[1m])))",
                    of_pods("container_memory_working_set_bytes", containers));
    const auto usage_of = [&](const Series& series) -> UsageSeries& {
      return into_.usage[{series.label("namespace"), series.label("pod")}];
    };
    for (const Series& series : ask(most_by_minute(each_minute)))
      keep_largest(usage_of(series).memory_peak, series.value);
    const std::string cpu = most(of_pods("container_cpu_usage_seconds_total", containers));
    for (const Series& series : ask(fmt::format("max by (namespace,pod,container) ({})", cpu))) {
      keep_largest(usage_of(series).cpu_seconds[series.label("container")], series.value);
    }
  }

  void read_nodes() {
    const std::string created = select("kube_node_created");
    std::map<std::string, NodeSeries*> by_name;
    for (const Series& series : ask(fmt::format("max by (node) ({})", most(created)))) {
      by_name[series.label("node")] = &into_.nodes[{series.label("node"), series.value}];
    }
    if (by_name.empty()) return;
    const auto read_each = [&](double NodeSeries::* figure, const std::string& expression) {
      for (const Series& series : ask(fmt::format("max by (node) ({})", expression))) {
        const auto node = by_name.find(series.label("node"));
        if (node != by_name.end()) keep_largest(node->second->*figure, series.value);
      }
    };
    read_each(&NodeSeries::last_seen, most_by_minute(fmt::format("timestamp({})", created)));
    read_each(&NodeSeries::cpu, most(select("kube_node_status_allocatable", {R"(resource="cpu")"})));
    read_each(&NodeSeries::memory, most(select("kube_node_status_allocatable", {R"(resource="memory")"})));
  }

  Prometheus& prometheus_;
  const PrometheusScope& scope_;
  Time end_;
  std::string range_;
  ClusterSeries& into_;
  std::map<std::string, std::string, std::less<>> exported_keys_;
};

}  // namespace

Gathered gather_from_prometheus(Prometheus& prometheus, const PrometheusScope& scope) {
  ClusterSeries series;
  std::optional<Time> first_data;
  Duration window = kLongestWindow;
  for (Time from = scope.since; from < scope.until;) {
    const Duration length = std::min(window, scope.until - from);
    try {
      const bool has_pods = WindowReader{prometheus, scope, from + length, length, series}.read();
      if (has_pods && !first_data) first_data = from;
      from += length;
      log::info("read up to {} ({}%): {} pods", format_time(from),
                100 * (from - scope.since) / (scope.until - scope.since), series.pods.size());
    } catch (const QueryTooLarge& error) {
      window = std::chrono::floor<std::chrono::minutes>(length / 2);
      if (window < kShortestWindow) throw Error("even {} cannot be read: {}", format_age(length), error.what());
      log::info("asking for {} at a time, because {}", format_age(window), error.what());
    }
  }
  if (!first_data) {
    throw Error("there is no kube_pod_created from {} to {}{}; does this Prometheus scrape kube-state-metrics?",
                format_time(scope.since), format_time(scope.until),
                scope.ns.empty() && scope.matchers.empty() ? "" : " with those labels");
  }
  Gathered gathered = interpret(series, scope.since, scope.until);
  if (*first_data > scope.since) {
    gathered.gaps.push_back(
        fmt::format("there are no pods before {}; --storage.tsdb.retention.time sets how long Prometheus keeps them",
                    format_time(*first_data)));
  }
  for (const std::string& warning : prometheus.warnings()) gathered.gaps.push_back("the server warned: " + warning);
  return gathered;
}

}  // namespace stepdown::history
