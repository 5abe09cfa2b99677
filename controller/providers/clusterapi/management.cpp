#include "controller/providers/clusterapi/management.hpp"

#include <nlohmann/json.hpp>

#include "core/model/error.hpp"
#include "io/net/url.hpp"

namespace stepdown::capi {
namespace {

constexpr Duration kCallLimit = 10s;

Json fetch(JsonParser& parser, const kube::Client& client, const std::string& path, const std::stop_token& stop) {
  const kube::Reply reply = client.get(path, {stop, kCallLimit});
  reply.expect_ok("get " + path);
  return parser.parse(reply.body);
}

// The version asked for, else all that the group has with the preferred one first. Each is "group/version".
std::vector<std::string> api_versions_of(const kube::Client& client, const std::string& api_group,
                                         const std::string& version, const std::stop_token& stop) {
  const std::string group = net::escape(api_group);
  const auto qualified = [&](const std::string& name) { return fmt::format("{}/{}", group, net::escape(name)); };
  if (!version.empty()) return {qualified(version)};
  JsonParser parser;
  const Json served = fetch(parser, client, "/apis/" + group, stop);
  std::vector<std::string> versions{qualified(served["preferredVersion"]["version"].text())};
  for (const Json& other : served["versions"].items()) {
    if (std::string name = qualified(other["version"].text()); name != versions.front()) {
      versions.push_back(std::move(name));
    }
  }
  return versions;
}

}  // namespace

Management::Management(const kube::Client& client, std::string api_group, const std::string& version,
                       const std::stop_token& stop)
    : client_(client),
      api_group_(std::move(api_group)),
      api_version_(api_versions_of(client, api_group_, version, stop).front()) {
  JsonParser parser;
  for (const Json& served : fetch(parser, client, "/apis/" + api_version_, stop)["resources"].items()) {
    served_.insert(served["name"].text());
  }
  for (const char* needed : {"machines", "machinesets"}) {
    if (!served_.contains(needed)) throw Error("{} has no {}", api_version_, needed);
  }
}

kube::Resource Management::resource(std::string_view kind, const std::string& ns) const {
  return {api_version_, plural_of(kind), ns};
}

std::optional<Management::Reading> Management::read(const Ref& group, const std::stop_token& stop) const {
  const kube::Call call{stop, kCallLimit};
  const kube::Reply reply = client_.get(resource(name_of(group.kind), group.ns).path(group.name), call);
  if (reply.status == 404) return std::nullopt;
  reply.expect_ok("get " + group.str());
  JsonParser parser;
  const Json object = parser.parse(reply.body);
  const auto top = std::make_shared<const Scalable>(decode_scalable(object, group.kind, api_group_));
  if (top->owner) return std::nullopt;  // adopted by a MachineDeployment

  Inventory inventory{{top}};
  if (auto cluster = cluster_of(*top, stop)) inventory.clusters[{group.ns, top->cluster}] = std::move(*cluster);
  const auto add_set = [&](Json item) {
    Scalable set = decode_scalable(item, Kind::MachineSet, api_group_);
    if (set.owner == group) inventory.scalables.push_back(std::make_shared<const Scalable>(std::move(set)));
  };
  const auto add_machine = [&](Json item) {
    inventory.machines.push_back(std::make_shared<const Machine>(decode_machine(item, api_group_)));
  };
  if (group.kind == Kind::MachineDeployment) client_.list(resource("MachineSet", group.ns), add_set, call);
  client_.list(resource("Machine", group.ns).with_labels(top->machine_selector), add_machine, call);
  return Reading{group_machines(inventory).front(), object["metadata"]["resourceVersion"].text()};
}

// Several infrastructure providers share one API group, and each serves its kinds at versions of its own.
NodeTraits Management::read(const TemplateRef& ref, const std::stop_token& stop) const {
  for (const std::string& api_version : api_versions_of(client_, ref.api_group, ref.version, stop)) {
    const std::string path = kube::Resource{api_version, net::escape(plural_of(ref.kind)), ref.ns}.path(ref.name);
    const kube::Reply reply = client_.get(path, {stop, kCallLimit});
    if (reply.status == 404) continue;
    reply.expect_ok("get " + path);
    JsonParser parser;
    return decode_machine_template(parser.parse(reply.body));
  }
  throw Error("there is no {} named {}", ref.kind, ref.name);
}

std::optional<Cluster> Management::cluster_of(const Scalable& group, const std::stop_token& stop) const {
  if (group.cluster.empty() || !served_.contains("clusters")) return std::nullopt;
  const kube::Reply reply = client_.get(resource("Cluster", group.ref.ns).path(group.cluster), {stop, kCallLimit});
  if (reply.status == 403 || reply.status == 404) return std::nullopt;
  reply.expect_ok("get the Cluster " + group.cluster);
  JsonParser parser;
  return decode_cluster(parser.parse(reply.body), api_group_);
}

kube::Reply Management::set_replicas(const Reading& reading, int replicas, const std::stop_token& stop) const {
  const Ref& group = reading.fleet.scalable->ref;
  const nlohmann::json patch{{"metadata", {{"resourceVersion", reading.version}}}, {"spec", {{"replicas", replicas}}}};
  return client_.patch(resource(name_of(group.kind), group.ns).path(group.name, "scale"), kube::Patch::Merge,
                       patch.dump(), {stop, kCallLimit});
}

kube::Reply Management::set_mark(const Machine& machine, bool marked, const std::stop_token& stop) const {
  nlohmann::json patch{{"metadata", {{"uid", machine.uid}}}};  // spares a successor of the same name
  patch["metadata"]["annotations"][mark_annotation(api_group_)] = marked ? nlohmann::json(kOurMark) : nullptr;
  return client_.patch(resource("Machine", machine.owner.value().ns).path(machine.name), kube::Patch::Merge,
                       patch.dump(), {stop, kCallLimit});
}

}  // namespace stepdown::capi
