#include "cli/flags/running_controller.hpp"

#include <set>

#include <fmt/ranges.h>

#include "cli/flags/command.hpp"
#include "controller/reporting/overview.hpp"
#include "controller/reporting/status_map.hpp"
#include "controller/saved/groups.hpp"
#include "controller/saved/scale_up.hpp"
#include "io/codec/fields.hpp"
#include "io/log/log.hpp"

namespace stepdown {
namespace {

// Beyond three scan intervals: time for a failover, and for two clocks to differ.
constexpr Duration kSilenceAllowed = 2min;

RunningController decode_running_controller(Json config_map, Time now) {
  const Json data = config_map["data"];
  RunningController controller{.ns = config_map["metadata"]["namespace"].text(),
                               .config_map = config_map["metadata"]["name"].text(),
                               .overview = data[kOverviewKey].text(),
                               .groups = data[kSavedGroupsKey].text(),
                               .scale_up = data[kSavedScaleUpKey].text()};
  JsonParser parser;
  const Json overview = parser.parse(controller.overview);
  controller.heard_from = decode_time(overview["time"]).value_or(Time{});
  const std::chrono::seconds scan_interval{overview["scanIntervalSeconds"].int32()};
  controller.alive = now - controller.heard_from <= 3 * scan_interval + kSilenceAllowed;
  controller.role = role_named(overview["role"].string());
  controller.has_provider = overview["hasProvider"].boolean();
  for (const Json& flag : overview["flags"].items()) controller.flags.push_back(flag.text());
  return controller;
}

}  // namespace

std::vector<RunningController> list_controllers(const kube::Client& client, const std::string& ns, Time now) {
  std::vector<RunningController> controllers;
  client.list(kube::resources::kConfigMaps.in(ns).with_labels(std::string{kStatusLabel}), [&](Json config_map) {
    try {
      controllers.push_back(decode_running_controller(config_map, now));
    } catch (const Error& error) {
      const Json metadata = config_map["metadata"];
      log::warn("passed over the ConfigMap {}/{}: {}", metadata["namespace"].text(), metadata["name"].text(),
                error.what());
    }
  });
  return controllers;
}

std::optional<RunningController> find_running_controller(const kube::Client& client, const std::string& ns, Time now) {
  std::optional<RunningController> latest;
  std::set<std::string> alive_in;
  for (RunningController& found : list_controllers(client, ns, now)) {
    if (found.alive) alive_in.insert(found.ns);
    if (!latest || found.heard_from > latest->heard_from) latest = std::move(found);
  }
  if (alive_in.size() > 1) {
    throw UsageError("there are controllers in the namespaces {}; name one", fmt::join(alive_in, " and "));
  }
  return latest;
}

}  // namespace stepdown
