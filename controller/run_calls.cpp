#include "controller/run_calls.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/model/run_room.hpp"
#include "io/codec/decode.hpp"
#include "io/codec/profile.hpp"
#include "io/codec/runs.hpp"
#include "io/kube/objects.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

// For the webhooks to hear of a withdrawal, and for the pods that they were admitting to be stored.
constexpr Duration kWithdrawalTime = 3s;

bool is_gone(const kube::Reply& reply) { return reply.status == 404; }

// `object` is the whole of it, or empty to delete it.
void store(const kube::Client& client, const kube::Resource& resource, std::string_view name, const std::string& object,
           const kube::Call& call) {
  const std::string path = resource.path(name);
  kube::Reply reply =
      object.empty() ? client.remove(path, {}, call) : client.patch(path, kube::Patch::Merge, object, call);
  if (is_gone(reply) && object.empty()) return;
  if (is_gone(reply)) reply = client.post(resource.path(), object, call);
  reply.expect_ok(fmt::format("{} {} {}/{}", object.empty() ? "delete" : "write", resource.plural, resource.ns, name));
}

}  // namespace

// The kubelet derives allocatable from capacity, but only at its next report.
void advertise_room(const kube::Client& client, const AdvertiseRoom& write, const kube::Call& call) {
  Resources room;
  set_run_room(room, write.room);
  nlohmann::json patch;
  for (const char* list : {"capacity", "allocatable"}) {
    for (const Symbol& resource : {kRunMillicores, kRunMemory}) {
      nlohmann::json& amount = patch["status"][list][resource.str()];  // left null, it is removed
      if (write.room != Compute{})
        amount = format_amount(resource == kRunMemory ? kMemory : resource, room.get(resource));
    }
  }
  const kube::Reply reply =
      client.patch(kube::resources::kNodes.path(write.node.str(), "status"), kube::Patch::Merge, patch.dump(), call);
  if (!is_gone(reply)) reply.expect_ok(fmt::format("advertise room for runs on {}", write.node));
}

void write_offer(const kube::Client& client, const WriteOffer& write, const kube::Call& call) {
  std::optional<BookingOffer> offer = write.offer;
  // The webhook compares it with its wall clock, from which the loop's time strays for hours after a step.
  if (offer) offer->renewed += wall_now() - steady_now();
  store(client, kube::resources::kLeases.in(write.ns.str()), kOfferLease, offer ? encode_offer(*offer) : "", call);
}

void write_profile(const kube::Client& client, const ProfileWrite& write, const kube::Call& call) {
  store(client, kube::resource_of(kind_named("Profile")).in(write.key.ns.str()), write.key.object_name(),
        write.profile ? encode_profile(*write.profile) : "", call);
}

std::size_t end_booking(const kube::Client& client, const All<Node>& nodes) {
  const auto advertises = [](const NodePtr& node) { return has_run_room(node->capacity); };
  if (std::ranges::none_of(nodes, advertises)) return 0;

  std::vector<Symbol> offered_in;
  client.list(kube::resources::kLeases.with_fields(fmt::format("metadata.name={}", kOfferLease)),
              [&](Json lease) { offered_in.emplace_back(lease["metadata"]["namespace"].text()); });
  for (const Symbol& ns : offered_in) write_offer(client, {ns, std::nullopt}, {});
  if (!offered_in.empty()) sleep_for({}, kWithdrawalTime);

  std::size_t waiting = 0;
  client.list(kube::resources::kPods.with_fields("spec.nodeName="), [&](Json item) {
    const Pod pod = decode_pod_leniently(item);
    if (pod.pending() && has_run_room(pod.spec->request)) ++waiting;
  });
  for (const NodePtr& node : nodes) {
    if (waiting > 0 || advertises(node))
      advertise_room(client, {node->name, waiting > 0 ? kUnlimitedRoom : Compute{}}, {});
  }
  return waiting;
}

}  // namespace stepdown
