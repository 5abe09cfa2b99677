#include "controller/providers/gke/container.hpp"

#include "controller/providers/gce/operation.hpp"
#include "core/machine/google.hpp"

namespace stepdown::gke {
namespace {

constexpr Duration kMaxChange = 5min;

}  // namespace

Container::Container(gce::Account& account, const ProviderSettings& settings, bool regional)
    : account_(account),
      cluster_name_(settings.cluster_name),
      regional_(regional),
      api_(account.api("CLOUDSDK_API_ENDPOINT_OVERRIDES_CONTAINER", "https://container.googleapis.com/",
                       settings.may_write)) {}

Cluster Container::cluster(Stop stop) {
  const JsonReply reply{api_.call("get the GKE cluster", CallKind::Read, {"GET", place(stop).cluster}, stop)};
  return decode_cluster(reply.root());
}

void Container::create_pool(const std::string& name, std::string request, Stop stop) {
  try {
    change("create the pool " + name, {"POST", place(stop).cluster + "/nodePools", {}, std::move(request)}, stop);
  } catch (const CloudError& error) {
    if (error.status != 409) throw;
    await_pool(name, stop);
  }
}

void Container::delete_pool(const std::string& name, Stop stop) {
  try {
    change("delete the pool " + name, {"DELETE", place(stop).cluster + "/nodePools/" + net::escape(name)}, stop);
  } catch (const CloudError& error) {
    if (error.status != 404) throw;
  }
}

void Container::await_pool(const std::string& name, Stop stop) {
  const auto settled = [&] {
    const Cluster now = cluster(stop);
    const Pool* pool = now.find(name);
    return pool == nullptr || pool->settled;
  };
  gce::await("the pool " + name, kMaxChange, stop, settled);
}

Container::Place Container::place(Stop stop) {
  const std::scoped_lock lock{mutex_};
  if (place_) return *place_;
  std::string location = account_.configured("local-zone");
  if (location.empty()) {
    location = account_.metadata("instance/attributes/cluster-location", stop);
  } else if (regional_) {
    location = google_region(location);
  }
  const std::string name =
      cluster_name_.empty() ? account_.metadata("instance/attributes/cluster-name", stop) : cluster_name_;
  const std::string project = account_.project(stop);
  const std::string path = fmt::format("/v1/projects/{}/locations/{}", net::escape(project), net::escape(location));
  return place_.emplace(Place{project, path, path + "/clusters/" + net::escape(name)});
}

void Container::change(const std::string& what, const net::Request& request, Stop stop) {
  const std::string started = api_.call(what, CallKind::RepeatableWrite, request, stop);
  const JsonReply operation = gce::await_operation(JsonReply{started}, kMaxChange, stop, [&](const std::string& id) {
    return api_.call(what, CallKind::Read, {"GET", place(stop).location + "/operations/" + net::escape(id)}, stop);
  });
  if (const Json error = operation["error"]; error["code"].int32() != 0) {
    throw CloudError(ErrorClass::Refused, "operationFailed", fmt::format("{}: {}", what, error["message"].string()));
  }
}

}  // namespace stepdown::gke
