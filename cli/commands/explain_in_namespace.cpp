#include "cli/commands/explain_in_namespace.hpp"

#include <nlohmann/json.hpp>

#include "cli/flags/source.hpp"
#include "cli/output/fit_json.hpp"
#include "cli/output/verdict_text.hpp"
#include "controller/journal/pod_entry.hpp"
#include "io/codec/decode.hpp"
#include "io/codec/fields.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

using nlohmann::ordered_json;

constexpr const char* kOnlyNamespace = "You may not read the whole cluster, so this cannot show which nodes fit.";

// The oldest first.
ordered_json events_about(const kube::Client& client, const std::string& ns, std::string_view which) {
  std::vector<ordered_json> events;
  const std::string selector = fmt::format("involvedObject.kind=Pod,involvedObject.{}", which);
  list_if_possible(client, kube::resources::kEvents.in(ns).with_fields(selector), [&](Json event) {
    const Json time = event["lastTimestamp"] ? event["lastTimestamp"] : event["metadata"]["creationTimestamp"];
    events.push_back({{"time", time.text()}, {"reason", event["reason"].text()}, {"message", event["message"].text()}});
  });
  std::ranges::stable_sort(events, {}, [](const ordered_json& event) { return event["time"].get<std::string>(); });
  return events;
}

void print_events(const ordered_json& events) {
  if (events.empty()) return;
  Table table{{"TIME", "EVENT", "MESSAGE"}};
  for (const ordered_json& event : events) {
    table.add(
        {event["time"].get<std::string>(), event["reason"].get<std::string>(), event["message"].get<std::string>()});
  }
  print_line();
  table.print();
}

// The scheduler's last word, or ours on a run that we hold.
std::string why_it_waits(Json pod) {
  for (const Json condition : pod["status"]["conditions"].items()) {
    if (condition["type"].string() == "PodScheduled" && condition["message"]) return condition["message"].text();
  }
  return "the scheduler has not said why";
}

ordered_json own_pod_json(Json object, const Pod& pod) {
  ordered_json json{{"pod", pod.key()}, {"partial", true}};
  if (pod.work->role != Role::None) json["work"] = work_json(pod);
  if (!pod.node.empty()) json["node"] = pod.node.str();
  if (pod.pending()) json["waiting"] = {{"message", why_it_waits(object)}};
  return json;
}

void print_as_pods(ordered_json pods) { print_json(ordered_json{{"pods", std::move(pods)}}); }

}  // namespace

void explain_own_pod(const kube::Client& client, Json object, Format format) {
  const Pod pod = decode_pod_leniently(object);
  const Time now = wall_now();
  const PodEntry facts = pod_entry_of(object, pod, now);
  const ordered_json events = events_about(client, pod.ns.str(), "uid=" + pod.uid.str());
  if (format == Format::Json) {
    ordered_json json = own_pod_json(object, pod);
    if (!facts.sizing.empty()) json["sizing"] = facts.sizing;
    json["events"] = events;
    return print_as_pods(ordered_json::array({json}));
  }
  if (pod.node.empty()) {
    print_line(fmt::format("{} has waited {} for a node: {}", pod.key(), age_of(pod, now), why_it_waits(object)),
               Colour::Yellow);
  } else {
    print_line(fmt::format("{} has been on {} for {}.", pod.key(), pod.node, age_of(pod, now)));
  }
  if (!facts.job.empty()) print_line(fmt::format("It belongs to {}.", facts.job));
  if (!facts.sizing.empty()) print_line(fmt::format("Sizing changed what it requests: {}.", facts.sizing));
  print_line(kOnlyNamespace, Colour::Dim);
  print_events(events);
}

void explain_own_pods(const kube::Client& client, const std::string& ns, Format format) {
  const Time now = wall_now();
  ordered_json listed = ordered_json::array();
  Table table{{"POD", "WAITED", "WHY"}};
  client.list(kube::resources::kPods.in(ns).with_fields("status.phase=Pending"), [&](Json object) {
    const Pod pod = decode_pod_leniently(object);
    if (!pod.pending()) return;
    listed.push_back(own_pod_json(object, pod));
    table.add({pod.key(), age_of(pod, now), why_it_waits(object)});
  });
  if (format == Format::Json) return print_as_pods(std::move(listed));
  if (listed.empty()) return print_line("No pod is pending.");
  print_line(kOnlyNamespace, Colour::Dim);
  print_line();
  table.print();
}

bool explain_by_events(const kube::Client& client, const std::string& ns, const std::string& name, Format format) {
  const ordered_json events = events_about(client, ns, "name=" + name);
  if (events.empty()) return false;
  const std::string key = fmt::format("{}/{}", ns, name);
  if (format == Format::Json) {
    print_as_pods(ordered_json::array({ordered_json{{"pod", key}, {"partial", true}, {"events", events}}}));
  } else {
    print_line(fmt::format("{} has gone, and only its events are left.", key));
    print_events(events);
  }
  return true;
}

}  // namespace stepdown
