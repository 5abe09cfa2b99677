#include "io/history/sources/window.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "core/engines/classify.hpp"
#include "io/history/sources/pod_names.hpp"

namespace stepdown::history {
namespace {

// Each has its exported twin: see Series::label.
constexpr std::string_view kName = "namespace,exported_namespace,pod,exported_pod";
constexpr std::string_view kContainer = "container,exported_container";
constexpr std::string_view kNode = "node,exported_node";
constexpr const char* kCpuAndMemory = R"(resource=~"cpu|memory")";

void keep_largest(double& known, double value) { known = std::max(known, value); }

void keep_largest(Requests& known, const Series& series) {
  keep_largest(series.label("resource") == "cpu" ? known.cpu : known.memory, series.value);
}

ClusterSeries::PodKey pod_key(const Series& series) {
  return {series.label("namespace"), series.label("pod"), series.label("uid")};
}

// Writes and asks PromQL over one window.
class Queries {
 public:
  explicit Queries(const Window& window) : window_(window), range_(fmt::format("{}ms", window.length.count())) {}

  [[nodiscard]] std::vector<Series> ask(const std::string& expression) const {
    return window_.prometheus.query(expression, window_.end, window_.resolution);
  }
  [[nodiscard]] std::string select(std::string_view metric, std::vector<std::string> matchers = {}) const {
    matchers.insert(matchers.end(), window_.scope.matchers.begin(), window_.scope.matchers.end());
    return fmt::format("{}{{{}}}", metric, fmt::join(matchers, ","));
  }
  [[nodiscard]] std::string most(const std::string& selector) const {
    return fmt::format("max_over_time({}[{}])", selector, range_);
  }
  // `extreme` is "min" or "max".
  [[nodiscard]] std::string by_minute(std::string_view extreme, const std::string& expression) const {
    return fmt::format("{}_over_time(({})[{}:1m])", extreme, expression, range_);
  }
  [[nodiscard]] double count(const std::string& selector) const {
    const std::vector<Series> answer = ask(fmt::format("count({})", most(selector)));
    return answer.empty() ? 0 : answer.front().value;
  }

 private:
  const Window& window_;
  std::string range_;
};

class PodReader : Queries {
 public:
  PodReader(const Window& window, ClusterSeries& into) : Queries(window), into_(into) {
    // Elsewhere every namespace is read, and the builds are chosen afterwards.
    const PrometheusScope& scope = window.scope;
    if (!scope.ns.empty() && !scope.wants_other_pods &&
        count(select("kube_pod_start_time", {R"(exported_namespace!="")"})) == 0) {
      in_namespace_ = label_matcher("namespace", scope.ns);
    }
  }

  bool read() {
    // OpenShift's monitoring, and Grafana's, keep no kube_pod_created.
    const bool any_created = read_figure(&PodSeries::created, most(of_pods("kube_pod_created")));
    const bool any_started = read_figure(&PodSeries::started, most(of_pods("kube_pod_start_time")));
    if (!any_created && !any_started) return false;
    read_lives();
    read_requests();
    read_work();
    read_usage();
    return true;
  }

 private:
  [[nodiscard]] std::string of_pods(std::string_view metric, std::vector<std::string> matchers = {}) const {
    if (!in_namespace_.empty()) matchers.push_back(in_namespace_);
    return select(metric, std::move(matchers));
  }

  // `max` also merges the series of several replicas of the exporter.
  static std::string by_pod(std::string_view how, const std::string& expression, std::string_view more = "") {
    return fmt::format("{} by ({},uid{}) ({})", how, kName, more, expression);
  }

  NamedSeries& named(const Series& series) { return into_.named[{series.label("namespace"), series.label("pod")}]; }

  // False if no pod has it.
  bool read_figure(double PodSeries::* figure, const std::string& expression) {
    const std::vector<Series> found = ask(by_pod("max", expression) + " > 0");
    for (const Series& series : found) keep_largest(into_.pods[pod_key(series)].*figure, series.value);
    return !found.empty();
  }

  void read_lives() {
    const std::string finished = of_pods("kube_pod_status_phase", {R"(phase=~"Succeeded|Failed")"});
    read_figure(&PodSeries::last_seen, by_minute("max", fmt::format("timestamp({})", of_pods("kube_pod_start_time"))));
    read_figure(&PodSeries::finished, most(finished));
    read_figure(&PodSeries::runs_to_completion, most(of_pods("kube_pod_restart_policy", {R"(type!="Always")"})));
    read_figure(&PodSeries::oom_killed,
                most(of_pods("kube_pod_container_status_terminated_reason", {R"(reason="OOMKilled")"})));
    if (read_figure(&PodSeries::container_ended, most(of_pods("kube_pod_completion_time")))) return;

    const auto when = [](const std::string& phase) { return fmt::format("timestamp({0}) and {0} > 0", phase); };
    read_figure(&PodSeries::last_running,
                by_minute("max", when(of_pods("kube_pod_status_phase", {R"(phase="Running")"}))));
    for (const Series& series : ask(by_pod("min", by_minute("min", when(finished))))) {
      double& first = into_.pods[pod_key(series)].first_finished;
      first = first > 0 ? std::min(first, series.value) : series.value;
    }
  }

  void read_requests() {
    const auto each_container = [&](std::string_view metric) {
      return by_pod("max", most(of_pods(metric, {kCpuAndMemory})), fmt::format(",{},resource", kContainer));
    };
    const auto read_total = [&](Requests PodSeries::* part, std::string_view how, const std::string& each) {
      for (const Series& series : ask(by_pod(how, each, ",resource"))) {
        keep_largest(into_.pods[pod_key(series)].*part, series);
      }
    };
    const std::string inits = each_container("kube_pod_init_container_resource_requests");
    const std::string sidecars = most(of_pods("kube_pod_init_container_info", {R"(restart_policy="Always")"}));
    read_total(&PodSeries::containers, "sum", each_container("kube_pod_container_resource_requests"));
    read_total(&PodSeries::largest_init, "max", inits);
    read_total(&PodSeries::sidecars, "sum",
               fmt::format("{} and on ({},uid,{}) {}", inits, kName, kContainer, sidecars));
    const std::string scheduled = most(of_pods("kube_pod_resource_request", {kCpuAndMemory}));
    for (const Series& series : ask(by_pod("max", scheduled, ",resource"))) {
      keep_largest(named(series).scheduled, series);
    }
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
      const PodMetadata metadata{.name = series.label("pod"),
                                 .owner_kind = series.label("created_by_kind"),
                                 .owner_name = series.label("created_by_name"),
                                 .find_label = lookup_in(series, "label_"),
                                 .find_annotation = lookup_in(series, "annotation_"),
                                 .find_env = [](std::string_view) { return std::optional<std::string>{}; }};
      if (!metadata.owner_kind.empty()) pod.owner_kind = metadata.owner_kind;
      const auto [work, ties] = classify(metadata);
      // Without its labels, Tekton's affinity assistant is known by its name.
      pod.placeholder |= work.placeholder || metadata.owner_name.starts_with("affinity-assistant-");
      if (work.role == Role::None) continue;
      pod.role = work.role;
      pod.job = work.job;
      pod.run = ties.run;
      pod.project = project_of(metadata.find_label);
    }
  }

  static PodMetadata::Lookup lookup_in(const Series& series, std::string_view prefix) {
    return [&series, prefix](std::string_view key) -> std::optional<std::string> {
      const auto found = series.labels.find(std::string{prefix} + exported_key(key));
      return found != series.labels.end() ? std::optional{found->second} : std::nullopt;
    };
  }

  // The pod's peak is of each minute's sum: steps peak in turn, and an ended one's series lingers for five minutes.
  void read_usage() {
    const std::vector<std::string> containers{R"(container!="")", R"(container!="POD")"};
    const std::string each_minute = fmt::format("sum by ({0}) (max by ({0},{1}) (max_over_time({2}[1m])))", kName,
                                                kContainer, of_pods("container_memory_working_set_bytes", containers));
    for (const Series& series : ask(by_minute("max", each_minute))) {
      keep_largest(named(series).memory_peak, series.value);
    }
    const std::string cpu = most(of_pods("container_cpu_usage_seconds_total", containers));
    for (const Series& series : ask(fmt::format("max by ({},{}) ({})", kName, kContainer, cpu))) {
      keep_largest(named(series).cpu_seconds[series.label("container")], series.value);
    }
    // Docker's own image is a daemon, or the client of one.
    for (const std::string_view metric : {"kube_pod_container_info", "kube_pod_init_container_info"}) {
      read_figure(&PodSeries::starts_containers, most(of_pods(metric, {R"(image=~".*dind.*|(.*/)?docker([:@].*)?")"})));
    }
  }

  ClusterSeries& into_;
  std::string in_namespace_;  // a matcher
};

class NodeReader : Queries {
 public:
  NodeReader(const Window& window, ClusterSeries& into) : Queries(window), into_(into) {}

  void read() {
    if (!read_by_creation() && !read_by_first_sight()) return;
    const auto for_each = [&](const std::string& expression,
                              const std::function<void(NodeSeries&, const Series&)>& use) {
      for (const Series& series : ask(expression)) {
        const auto [first, last] = by_name_.equal_range(series.label("node"));
        for (auto node = first; node != last; ++node) use(*node->second, series);
      }
    };
    for_each(most(select("kube_node_status_allocatable", {kCpuAndMemory})),
             [](NodeSeries& node, const Series& series) { keep_largest(node.allocatable, series); });
    for_each(most(select("kube_node_status_capacity", {kCpuAndMemory})),
             [](NodeSeries& node, const Series& series) { keep_largest(node.capacity, series); });
    for_each(most(select("kube_node_labels")), [](NodeSeries& node, const Series& series) {
      constexpr std::string_view kPrefix = "label_";
      for (const auto& [key, value] : series.labels) {
        if (key.starts_with(kPrefix)) node.labels[key.substr(kPrefix.size())] = value;
      }
    });
  }

 private:
  NodeSeries& add_node(const std::string& name, double created) {
    return *by_name_.emplace(name, &into_.nodes[{name, created}])->second;
  }

  bool read_by_creation() {
    const std::string created = select("kube_node_created");
    for (const Series& series : ask(fmt::format("max by ({}) ({})", kNode, most(created)))) {
      add_node(series.label("node"), series.value);
    }
    if (by_name_.empty()) return false;
    const std::string last_seen = by_minute("max", fmt::format("timestamp({})", created));
    for (const Series& series : ask(fmt::format("max by ({}) ({})", kNode, last_seen))) {
      const auto node = by_name_.find(series.label("node"));
      if (node != by_name_.end()) keep_largest(node->second->last_seen, series.value);
    }
    return true;
  }

  bool read_by_first_sight() {
    const auto sightings = [&](std::string_view extreme) {
      const std::string seen = by_minute(extreme, fmt::format("timestamp({})", select("kube_node_info")));
      return ask(fmt::format("{} by ({},system_uuid) ({})", extreme, kNode, seen));
    };
    const auto machine = [](const Series& series) {
      return std::pair<Symbol, std::string>{series.label("node"), series.label("system_uuid")};
    };
    std::vector<Series> first = sightings("min");
    std::ranges::sort(first, {}, &Series::value);
    for (const Series& series : first) into_.first_seen.try_emplace(machine(series), series.value);
    for (const Series& series : first.empty() ? first : sightings("max")) {
      const auto came = into_.first_seen.find(machine(series));
      if (came != into_.first_seen.end()) {
        keep_largest(add_node(series.label("node"), came->second).last_seen, series.value);
      }
    }
    return !by_name_.empty();
  }

  ClusterSeries& into_;
  std::multimap<std::string, NodeSeries*> by_name_;
};

}  // namespace

double Window::count_pods() const {
  const Queries queries{*this};
  return queries.count(queries.select("kube_pod_start_time"));
}

bool Window::read_into(ClusterSeries& series) const {
  NodeReader{*this, series}.read();
  return PodReader{*this, series}.read();
}

}  // namespace stepdown::history
