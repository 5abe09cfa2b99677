#include "controller/providers/gce/resources.hpp"

#include <re2/re2.h>

#include "controller/providers/cloud/json_reply.hpp"
#include "core/machine/google.hpp"
#include "core/model/error.hpp"
#include "io/net/url.hpp"

namespace stepdown::gce {
namespace {

// Cluster Autoscaler's names for these.
std::string fault_code(std::string_view code) {
  for (const char* known : {"RESOURCE_POOL_EXHAUSTED", "IP_SPACE_EXHAUSTED", "PERMISSIONS_ERROR"}) {
    if (code.find(known) != std::string_view::npos) return known;
  }
  return code.find("QUOTA") != std::string_view::npos ? "QUOTA_EXCEEDED" : "OTHER";
}

bool has_started(Json instance) {
  const std::string_view status = instance["instanceStatus"].string();
  return !status.empty() && status != "PROVISIONING" && status != "STAGING";
}

std::optional<ProviderFault> launch_failure(Json instance) {
  if (instance["instanceStatus"].string() == "RUNNING") return std::nullopt;
  for (const Json error : instance["lastAttempt"]["errors"]["errors"].items()) {
    const std::string_view code = error["code"].string();
    // An error that we cannot name may be from an attempt before the one that worked.
    if (has_started(instance) && fault_code(code) == "OTHER") continue;
    return ProviderFault{fault_code(code), fmt::format("{}: {}", code, error["message"].string())};
  }
  return std::nullopt;
}

std::optional<std::string> drift_of(Json instance, const Mig& group) {
  const std::vector<std::string>& templates = group.template_names;
  const std::string own = last_segment(instance["version"]["instanceTemplate"].string());
  if (!own.empty() && !templates.empty() && std::ranges::count(templates, own) == 0) {
    return fmt::format("it was made from the template {}, not {}", own, templates.back());
  }
  // Only the beta API gives an instance's revision. One newer than the group's shows that the group was read first.
  const std::string_view revision = instance["allInstancesConfig"]["revision"].string();
  const auto applied = parse_time(revision);
  const auto wanted = parse_time(group.config_revision);
  if (!applied || !wanted || *applied >= *wanted) return std::nullopt;
  return fmt::format("it has the all-instances configuration of {}, not of {}", revision, group.config_revision);
}

}  // namespace

std::string Zone::path() const { return fmt::format("projects/{}/zones/{}", net::escape(project), net::escape(name)); }

MigName MigName::parse(std::string_view url) {
  static const RE2 pattern{"https://.*/projects/([^/]+)/zones/([^/]+)/instanceGroup(?:Manager)?s/([^/]+)"};
  MigName mig;
  if (!RE2::FullMatch(std::string{url}, pattern, &mig.zone.project, &mig.zone.name, &mig.name)) {
    throw Error("\"{}\" is not a zonal instance group's URL, such as {}", url, MigName{{"P", "Z"}, "NAME"}.id());
  }
  return mig;
}

std::string MigName::path() const { return fmt::format("{}/instanceGroupManagers/{}", zone.path(), net::escape(name)); }

std::string MigName::id() const {
  return fmt::format("https://www.googleapis.com/compute/v1/projects/{}/zones/{}/instanceGroups/{}", zone.project,
                     zone.name, name);
}

std::string last_segment(std::string_view url) { return std::string{url.substr(url.rfind('/') + 1)}; }

Mig decode_mig(const Zone& zone, Json manager) {
  if (!manager["targetSize"]) throw Error("the instance group {} has no targetSize", manager["name"].string());
  std::string_view url = manager["instanceTemplate"].string();
  std::vector<std::string> names;
  // During a canary update, new instances get the version that has no size of its own.
  for (const Json version : manager["versions"].items()) {
    names.push_back(last_segment(version["instanceTemplate"].string()));
    if (!version["targetSize"]["fixed"] && !version["targetSize"]["percent"])
      url = version["instanceTemplate"].string();
  }
  names.push_back(last_segment(url));
  return {{zone, manager["name"].text()},
          manager["targetSize"].int32(),
          manager["baseInstanceName"].text(),
          std::string{url.substr(std::min(url.find("projects/"), url.size()))},
          manager["status"]["isStable"].boolean(),
          std::move(names),
          manager["status"]["allInstancesConfig"]["currentRevision"].text()};
}

Instance decode_instance(Json managed_instance, const Mig* group) {
  static const RE2 pattern{".*/projects/([^/]+)/zones/([^/]+)/instances/([^/]+)"};
  Instance instance;
  Zone zone;
  if (!RE2::FullMatch(managed_instance["instance"].text(), pattern, &zone.project, &zone.name, &instance.id)) {
    throw Error("\"{}\" is not an instance's URL", managed_instance["instance"].string());
  }
  instance.provider_id = fmt::format("gce://{}/{}/{}", zone.project, zone.name, instance.id);
  instance.node = instance.id;
  if (group != nullptr) instance.drift = drift_of(managed_instance, *group);
  const std::string_view action = managed_instance["currentAction"].string();
  if (action == "DELETING" || action == "ABANDONING") {
    instance.state = InstanceState::Deleting;
  } else if (action == "CREATING" || action == "RECREATING" || action == "CREATING_WITHOUT_RETRIES") {
    instance.state = InstanceState::Creating;
    instance.launch_failure = launch_failure(managed_instance);
    // One that is being recreated has been a Node before.
    if (action != "RECREATING" && !has_started(managed_instance)) instance.registration = Registration::NotYet;
  }
  return instance;
}

MachineType decode_machine_type(Json type) {
  MachineType machine{type["name"].text(), type["guestCpus"].int32(), type["memoryMb"].int32() * kMiB};
  machine.arch = type["architecture"].string() == "ARM64" ? "arm64" : google_arch(machine.name);
  for (const Json accelerator : type["accelerators"].items()) {
    const std::string_view model = accelerator["guestAcceleratorType"].string();
    if (model.starts_with("nvidia-")) machine.gpus = {model, accelerator["guestAcceleratorCount"].int32()};
  }
  return machine;
}

ApiError read_api_error(const net::Response& response) {
  const JsonReply reply{response.body};
  const Json error = reply["error"];
  if (!error.is_object()) return {error.text(), reply["error_description"].text()};  // OAuth's own form
  const std::vector<Json> details = error["errors"].items();
  ApiError api_error{(details.empty() ? error["status"] : details.front()["reason"]).text(), error["message"].text()};
  // Compute Engine throttles with a 403.
  if (api_error.code == "rateLimitExceeded" || api_error.code == "userRateLimitExceeded") {
    api_error.error_class = ErrorClass::Throttled;
  }
  if (api_error.code == "resourceNotReady") api_error.error_class = ErrorClass::Unavailable;
  return api_error;
}

}  // namespace stepdown::gce
