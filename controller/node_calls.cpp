#include "controller/node_calls.hpp"

#include <nlohmann/json.hpp>

#include "core/model/error.hpp"
#include "io/codec/decode.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

using Value = nlohmann::json;
using kube::resources::kNodes;

constexpr int kNotFound = 404;

}  // namespace

reply::NodeRead read_node_and_pods(const kube::Client& client, const Symbol& node, const kube::Call& call) {
  const kube::Reply found = client.get(kNodes.path(node.str()), call);
  if (found.status == kNotFound) return {.read_at = steady_now()};
  found.expect_ok(fmt::format("read the node {}", node));
  reply::NodeRead read{std::make_shared<const Node>(decode_node_leniently(JsonParser{}.parse(found.body)))};

  // In this order, so that a pod that is bound in between is in one list or the other.
  for (const char* fields : {"spec.nodeName=,status.nominatedNodeName=", "spec.nodeName="}) {
    read.read_at = steady_now();
    client.list(
        kube::resources::kPods.with_fields(fields + node.str()),
        [&](Json pod) { read.pods.push_back(std::make_shared<const Pod>(decode_pod_leniently(pod))); }, call);
  }
  return read;
}

reply::NodesListed list_nodes(const kube::Client& client, const kube::Call& call) {
  reply::NodesListed listed{.read_at = steady_now()};
  client.list(
      kNodes, [&](Json node) { listed.nodes.push_back(std::make_shared<const Node>(decode_node_leniently(node))); },
      call);
  return listed;
}

void evict(const kube::Client& client, const Eviction& eviction, const kube::Call& call) {
  const Pod& pod = *eviction.pod;
  // The uid keeps us from evicting a successor of the same name.
  const Value body{
      {"apiVersion", "policy/v1"},
      {"kind", "Eviction"},
      {"metadata", {{"name", pod.name.str()}, {"namespace", pod.ns.str()}}},
      {"deleteOptions", {{"gracePeriodSeconds", eviction.grace / 1s}, {"preconditions", {{"uid", pod.uid.str()}}}}}};
  const kube::Reply reply =
      client.post(kube::resources::kPods.in(pod.ns.str()).path(pod.name.str(), "eviction"), body.dump(), call);
  if (reply.status != kNotFound) reply.expect_ok(fmt::format("evict {}", pod.key()));
}

}  // namespace stepdown
