#include "controller/reporting/overview.hpp"

#include <nlohmann/json.hpp>

#include "controller/reporting/replacement_events.hpp"
#include "controller/reporting/report_values.hpp"
#include "core/model/sort.hpp"

namespace stepdown {
namespace {

constexpr std::size_t kMaxListed = 100;

std::string_view role_name(const ReportingOptions& options) {
  switch (options.role) {
    case ControllerRole::Scale: return "scaling";
    case ControllerRole::Steer: return "steering";
    case ControllerRole::Observe: break;
  }
  return options.dry_run ? "in a dry run" : "observing";
}

void add_spare_nodes(ReportValue& json, const Plan& plan) {
  ReportValue& counts = json["nodeCounts"] = {{"unremovable", 0}, {"retiring", 0}, {"unneeded", 0}, {"deleting", 0}};
  ReportValue listed = ReportValue::array();
  for (const NodeVerdict& judged : plan.nodes) {
    const std::string state{name_of(judged.verdict)};
    counts[state] = counts.value(state, 0) + 1;
    if (judged.as<verdict::Unremovable>() != nullptr || listed.size() == kMaxListed) continue;
    ReportValue node{{"name", judged.node->name.str()}, {"group", judged.group.str()}, {"state", state}};
    if (const auto since = judged.spare_since()) node["since"] = format_time(*since);
    if (const auto* unneeded = judged.as<verdict::Unneeded>()) node["due"] = format_time(unneeded->due);
    if (const auto reason = judged.reason()) node["message"] = sentence(*reason, judged);
    if (const Departure* forced = judged.replacement()) node["message"] = sentence(*forced);
    listed.push_back(std::move(node));
  }
  json["spareNodes"] = std::move(listed);
}

// Those that have begun come first, since `retire --wait` waits for their end.
ReportValue replacements_of(const Plan& plan) {
  std::vector<const NodeVerdict*> replaced;
  for (const NodeVerdict& judged : plan.nodes) {
    if (judged.replacement() != nullptr) replaced.push_back(&judged);
  }
  std::ranges::stable_partition(replaced, &NodeVerdict::is_being_replaced);
  replaced.resize(std::min(replaced.size(), kMaxListed));
  return array_of(replaced, [](const NodeVerdict* judged) {
    return ReportValue{{"name", judged->node->name.str()},
                       {"stage", name_of(judged->replacement()->stage)},
                       {"message", fmt::format("{:.500}", replacement_in_words(*judged))}};
  });
}

// The namespaces take turns, so that one tenant's thousands hide nobody else's.
template <class T, class Namespace, class Convert>
ReportValue fair_share_of(const std::vector<T>& all, Namespace namespace_of, Convert convert) {
  std::vector<const T*> listed;
  for (const T& each : all) listed.push_back(&each);
  take_turns(listed, [&](const T* each) { return namespace_of(*each); });
  listed.resize(std::min(listed.size(), kMaxListed));
  return array_of(listed, [&](const T* each) { return convert(*each); });
}

std::string namespace_of_headroom(const Headroom& headroom) {
  return headroom.is_buffer ? headroom.name.str().substr(0, headroom.name.str().find('/')) : "";
}

}  // namespace

std::string encode_overview(const Plan& plan, const ReportingOptions& options) {
  ReportValue json{
      {"role", role_name(options)}, {"hasProvider", plan.cluster.has_provider}, {"flags", options.decision_flags}};
  json["scanIntervalSeconds"] = std::chrono::ceil<std::chrono::seconds>(options.scan_interval).count();
  if (plan.halt) json["halted"] = {{"reason", name_of(*plan.halt)}, {"message", sentence(*plan.halt)}};
  if (plan.cooldown) json["cooldownUntil"] = format_time(*plan.cooldown);
  json["groups"] = array_of(plan.cluster.groups, group_json);
  add_spare_nodes(json, plan);
  json["replacements"] = replacements_of(plan);
  json["headroom"] = fair_share_of(plan.headroom, namespace_of_headroom, headroom_json);
  json["waitingCount"] = plan.waits.size();
  json["waiting"] = fair_share_of(plan.waits, [](const Wait& wait) { return wait.pod->ns; }, wait_json);
  return dump(json);
}

std::string dated_overview(std::string_view overview, Time time) {
  return fmt::format(R"({{"time":"{}",{})", format_time(time), overview.substr(1));
}

ControllerRole role_named(std::string_view name) {
  for (const ControllerRole role : {ControllerRole::Scale, ControllerRole::Steer}) {
    if (name == role_name({.role = role})) return role;
  }
  return ControllerRole::Observe;
}

}  // namespace stepdown
