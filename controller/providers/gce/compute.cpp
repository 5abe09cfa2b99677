#include "controller/providers/gce/compute.hpp"

#include "controller/providers/cloud/paging.hpp"
#include "controller/providers/gce/bodies.hpp"
#include "controller/providers/gce/operation.hpp"
#include "core/machine/google.hpp"
#include "io/os/uuid.hpp"

namespace stepdown::gce {

Compute::Compute(Account& account, std::function<bool()> may_write)
    : api_(account.api("CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE", "https://compute.googleapis.com/compute/v1/",
                       std::move(may_write))) {}

std::vector<Zone> Compute::zones(const std::string& project, const std::string& region, Stop stop) {
  const JsonReply reply = get(fmt::format("projects/{}/regions/{}", net::escape(project), net::escape(region)), stop);
  std::vector<Zone> all;
  for (const Json url : reply["zones"].items()) all.push_back({project, last_segment(url.string())});
  return all;
}

std::vector<Mig> Compute::migs(const Zone& zone, Stop stop) {
  std::vector<Mig> all;
  list("GET", zone.path() + "/instanceGroupManagers", "items", stop,
       [&](Json manager) { all.push_back(decode_mig(zone, manager)); });
  return all;
}

Mig Compute::mig(const MigName& name, Stop stop) { return decode_mig(name.zone, get(name.path(), stop).root()); }

std::vector<Instance> Compute::instances(const MigName& name, Stop stop, const Mig* group) {
  std::vector<Instance> all;
  list("POST", name.path() + "/listManagedInstances", "managedInstances", stop, [&](Json instance) {
    if (instance["instance"]) all.push_back(decode_instance(instance, group));  // one that is only queued has no URL
  });
  return all;
}

JsonReply Compute::instance_template(const Mig& mig, Stop stop) { return get(mig.template_path, stop); }

MachineType Compute::machine_type(const Zone& zone, const std::string& name, Stop stop) {
  if (auto custom = custom_machine_type(name)) return *custom;
  return decode_machine_type(get(zone.path() + "/machineTypes/" + net::escape(name), stop).root());
}

std::vector<MachineType> Compute::machine_types(const Zone& zone, Stop stop) {
  std::vector<MachineType> all;
  list("GET", zone.path() + "/machineTypes", "items", stop,
       [&](Json type) { all.push_back(decode_machine_type(type)); });
  return all;
}

std::vector<Symbol> Compute::accelerator_types(const Zone& zone, Stop stop) {
  std::vector<Symbol> all;
  list("GET", zone.path() + "/acceleratorTypes", "items", stop,
       [&](Json type) { all.emplace_back(type["name"].text()); });
  return all;
}

void Compute::create_instances(const MigName& name, const std::vector<std::string>& instances, Stop stop) {
  change(name, "createInstances", {}, create_instances_body(instances), stop);
}

void Compute::delete_instance(const MigName& name, const std::string& instance, Deadline send_by, Stop stop) {
  const std::string url = fmt::format("https://www.googleapis.com/compute/v1/projects/{}/zones/{}/instances/{}",
                                      name.zone.project, name.zone.name, instance);
  change(name, "deleteInstances", {}, delete_instance_body(url), stop, send_by);
}

void Compute::resize(const MigName& name, int size, Stop stop) {
  change(name, "resize", {{"size", std::to_string(size)}}, "", stop);
}

JsonReply Compute::get(const std::string& path, Stop stop) {
  return JsonReply{api_.call("get " + path, CallKind::Read, {"GET", "/" + path}, stop)};
}

void Compute::list(const std::string& method, const std::string& path, std::string_view field, Stop stop,
                   const std::function<void(Json)>& visit) {
  read_pages("list " + path, [&](const std::string& token) {
    const std::string query = token.empty() ? "" : "?pageToken=" + net::escape(token);
    const JsonReply page{api_.call("list " + path, CallKind::Read, {method, "/" + path + query}, stop)};
    for (const Json item : page[field].items()) visit(item);
    return page["nextPageToken"].text();
  });
}

void Compute::change(const MigName& name, std::string_view verb, net::Query query, std::string body, Stop stop,
                     Deadline send_by) {
  const std::string what = fmt::format("{} of {}", verb, name.name);
  query.emplace_back("requestId", random_uuid());
  const net::Request request{
      "POST", fmt::format("/{}/{}?{}", name.path(), verb, net::encode_query(query)), {}, std::move(body)};
  const JsonReply operation = await_operation(
      JsonReply{api_.call(what, CallKind::RepeatableWrite, request, stop, send_by)}, 1min, stop,
      [&](const std::string& id) {
        const std::string target = fmt::format("/{}/operations/{}/wait", name.zone.path(), net::escape(id));
        return api_.call("wait for " + what, CallKind::Read, {"POST", target}, stop);
      });
  if (const std::vector<Json> errors = operation["error"]["errors"].items(); !errors.empty()) {
    const std::string code = errors.front()["code"].text();
    throw CloudError(ErrorClass::Refused, code,
                     fmt::format("{}: {}: {}", what, code, errors.front()["message"].string()));
  }
}

}  // namespace stepdown::gce
