#include "controller/reporting/status_map.hpp"

#include <nlohmann/json.hpp>
#include <yaml-cpp/emitter.h>

namespace stepdown {
namespace {

// As Go prints a time.
std::string go_time(Time time) {
  const std::string text = format_time(std::chrono::floor<std::chrono::seconds>(time));
  return fmt::format("{} {} +0000 UTC", text.substr(0, 10), text.substr(11, 8));
}

std::string_view scale_up_status(const GroupState& group) {
  if (!group.healthy) return "Unhealthy";
  if (group.backoff) return "Backoff";
  return group.upcoming > 0 ? "InProgress" : "NoActivity";
}

}  // namespace

class StatusText::Writer {
 public:
  Writer(const Plan& plan, const std::map<std::string, Condition>& before) : plan_(plan), before_(before) {
    for (const NodeVerdict& judged : plan.nodes) {
      if (judged.as<verdict::Unneeded>() == nullptr) continue;
      ++candidates_[{}];
      if (!judged.group.empty()) ++candidates_[judged.group];
    }
    out << YAML::BeginMap << "time" << go_time(plan.time) << "autoscalerStatus" << "Running";
    write_cluster();
    if (!plan.cluster.groups.empty()) {
      out << "nodeGroups" << YAML::BeginSeq;
      for (const GroupState& group : plan.cluster.groups) write_group(group);
      out << YAML::EndSeq;
    }
    out << YAML::EndMap;
  }

  YAML::Emitter out;
  std::map<std::string, Condition> conditions;
  std::string digest;

 private:
  void number(const char* key, int value) {
    out << key << value;
    digest += fmt::format(" {}={}", key, value);
  }

  template <class Details>
  void condition(const Symbol& scope, const char* name, std::string_view status, Details write_details) {
    const std::string key = scope.str() + "/" + name;
    const auto last = before_.find(key);
    const Time since = last != before_.end() && last->second.status == status ? last->second.since : plan_.time;
    conditions[key] = {std::string{status}, since};
    digest += fmt::format(" {}={}", key, status);
    out << name << YAML::BeginMap << "status" << std::string{status};
    write_details();
    out << "lastProbeTime" << YAML::DoubleQuoted << format_time(plan_.time);
    out << "lastTransitionTime" << YAML::DoubleQuoted << format_time(since) << YAML::EndMap;
  }

  void write_counts(const NodeCounts& counts) {
    out << "nodeCounts" << YAML::BeginMap << "registered" << YAML::BeginMap;
    number("total", counts.registered());
    number("ready", counts.ready);
    number("notStarted", counts.not_started);
    if (counts.being_deleted > 0) number("beingDeleted", counts.being_deleted);
    if (counts.unready > 0) {
      out << "unready" << YAML::BeginMap;
      number("total", counts.unready);
      number("resourceUnready", counts.resource_unready);
      out << YAML::EndMap;
    }
    out << YAML::EndMap;
    number("longUnregistered", counts.long_unregistered);
    number("unregistered", counts.unregistered);
    out << YAML::EndMap;
  }

  void write_scale_down(const Symbol& scope) {
    const int count = candidates_[scope];
    condition(scope, "scaleDown", count > 0 ? "CandidatesPresent" : "NoCandidates", [&] {
      if (count > 0) number("candidates", count);
    });
  }

  void write_cluster() {
    const ClusterState& cluster = plan_.cluster;
    const bool growing =
        std::ranges::any_of(cluster.groups, [](const GroupState& group) { return group.upcoming > 0; });
    out << "clusterWide" << YAML::BeginMap;
    condition({}, "health", cluster.healthy ? "Healthy" : "Unhealthy", [&] { write_counts(cluster.counts); });
    condition({}, "scaleUp", growing ? "InProgress" : "NoActivity", [] {});
    write_scale_down({});
    out << YAML::EndMap;
  }

  void write_group(const GroupState& group) {
    out << YAML::BeginMap << "name" << YAML::DoubleQuoted << group.id().str();
    condition(group.id(), "health", group.healthy ? "Healthy" : "Unhealthy", [&] {
      write_counts(group.counts);
      number("cloudProviderTarget", group.target);
      number("minSize", group.group->min);
      number("maxSize", group.group->max);
    });
    condition(group.id(), "scaleUp", scale_up_status(group), [&] {
      if (!group.backoff) return;
      out << "backoffInfo" << YAML::BeginMap << "errorCode" << YAML::DoubleQuoted << group.backoff->fault.code;
      out << "errorMessage" << YAML::DoubleQuoted << group.backoff->fault.message << YAML::EndMap;
    });
    write_scale_down(group.id());
    out << YAML::EndMap;
  }

  const Plan& plan_;
  const std::map<std::string, Condition>& before_;
  std::map<Symbol, int> candidates_;  // by group; all of them under the empty name
};

std::string StatusText::render(const Plan& plan) {
  Writer writer{plan, conditions_};
  conditions_ = std::move(writer.conditions);
  changed_ = std::exchange(digest_, writer.digest) != writer.digest;
  return std::string{writer.out.c_str()} + "\n";
}

std::string write_status(const kube::Client& client, const kube::ObjectRef& config_map, const StatusData& data,
                         Time now, const kube::Call& call) {
  const kube::Resource maps = kube::resources::kConfigMaps.in(config_map.ns);
  const std::string action = fmt::format("write the ConfigMap {}/{}", config_map.ns, config_map.name);
  const kube::Reply read = client.get(maps.path(config_map.name), call);
  const bool absent = read.status == 404;
  if (!absent) read.expect_ok(action);

  nlohmann::json object =
      absent ? nlohmann::json{{"metadata", {{"name", config_map.name}}}} : nlohmann::json::parse(read.body);
  object["metadata"]["annotations"]["cluster-autoscaler.kubernetes.io/last-updated"] = go_time(now);
  object["metadata"]["labels"][kStatusLabel] = "true";
  for (const auto& [key, text] : data) {
    object["data"][key] = text;
    if (text.empty()) object["data"].erase(key);
  }
  const std::string body = object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  const kube::Reply written =
      absent ? client.post(maps.path(), body, call) : client.put(maps.path(config_map.name), body, call);
  written.expect_ok(action);
  return JsonParser{}.parse(written.body)["metadata"]["uid"].text();
}

}  // namespace stepdown
