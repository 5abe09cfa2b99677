#pragma once

// What the series of kube-state-metrics and cAdvisor say of pods and nodes, put together over several windows of time.

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "core/model/work.hpp"
#include "io/history/sources/gathered.hpp"

namespace stepdown::history {

// Times are Unix seconds, cpu is in cores and memory in bytes. Each figure is the largest that was seen, or 0.
struct PodSeries {
  struct Requests {
    double cpu = 0;
    double memory = 0;
  };

  double created = 0;
  double started = 0;
  double container_ended = 0;  // the last to end of those that did
  double last_seen = 0;
  double finished = 0;  // this and the next two are 1 if so
  double runs_to_completion = 0;
  double oom_killed = 0;
  Requests containers;
  Requests sidecars;
  Requests largest_init;
  Symbol node;
  Role role = Role::None;
  bool placeholder = false;
  Symbol job;
  Symbol run;
};

struct UsageSeries {
  double memory_peak = 0;
  std::map<Symbol, double> cpu_seconds;  // by container
};

struct NodeSeries {
  double last_seen = 0;
  double cpu = 0;
  double memory = 0;
};

struct ClusterSeries {
  using PodKey = std::tuple<Symbol, std::string, std::string>;  // namespace, name and uid

  std::map<PodKey, PodSeries> pods;
  std::map<std::pair<Symbol, std::string>, UsageSeries> usage;  // cAdvisor does not give the uid
  std::map<std::pair<Symbol, double>, NodeSeries> nodes;        // by name and creation, since names are reused
};

// The builds that were created in that time, and the nodes that lived in it.
[[nodiscard]] Gathered interpret(const ClusterSeries& series, Time since, Time until);

}  // namespace stepdown::history
