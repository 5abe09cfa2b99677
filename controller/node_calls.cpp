#include "controller/node_calls.hpp"

#include <nlohmann/json.hpp>

#include "core/cluster/marks.hpp"
#include "core/model/error.hpp"
#include "io/codec/decode.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

using Value = nlohmann::json;
using kube::resources::kNodes;

constexpr int kNotFound = 404;
constexpr int kConflict = 409;
constexpr int kMaxAttempts = 8;

// A merge patch, or null if the node is already as wanted. Other taints keep fields that our model does not have.
Value patch_for(const Value& node, const NodeEdit& edit) {
  Value patch;
  const Value before = node.value("/spec/taints"_json_pointer, Value::array());
  Value taints = before;
  for (const TaintChange& change : edit.taints) {
    auto& list = taints.get_ref<Value::array_t&>();
    const auto first =
        std::ranges::find(list, change.key.str(), [](const Value& each) { return each.value("key", ""); });
    const auto position = first - list.begin();
    std::erase_if(list, [&](const Value& each) { return each.value("key", "") == change.key.str(); });
    if (const auto taint = change.taint()) {
      list.insert(list.begin() + position,
                  Value{{"key", taint->key.str()}, {"value", taint->value.str()}, {"effect", name_of(taint->effect)}});
    }
  }
  if (taints != before) patch["spec"]["taints"] = std::move(taints);

  const Value annotations = node.value("/metadata/annotations"_json_pointer, Value::object());
  const auto annotate = [&](const Symbol& key, const std::optional<Symbol>& text) {
    const Value wanted = text ? Value(text->str()) : Value();
    if (annotations.value(key.str(), Value()) != wanted) patch["metadata"]["annotations"][key.str()] = wanted;
  };
  for (const auto& [key, text] : edit.annotations) annotate(key, text);

  if (edit.cordon == Cordon::Set && !node.value("/spec/unschedulable"_json_pointer, false)) {
    patch["spec"]["unschedulable"] = true;
    annotate(kCordonedAnnotation, "true");
  } else if (edit.cordon == Cordon::LiftOurs && annotations.contains(kCordonedAnnotation.str())) {
    patch["spec"]["unschedulable"] = nullptr;
    annotate(kCordonedAnnotation, std::nullopt);
  }
  return patch;
}

}  // namespace

bool edit_node(const kube::Client& client, const NodeEdit& edit, const kube::Call& call) {
  const Symbol& name = edit.node;
  for (int attempt = 1;; ++attempt) {
    const kube::Reply read = client.get(kNodes.path(name.str()), call);
    if (read.status == kNotFound) return false;
    read.expect_ok(fmt::format("read the node {}", name));
    const Value node = Value::parse(read.body);
    if (!edit.uid.empty() && node.at("metadata").at("uid") != edit.uid) return false;
    if (edit.unless_deleting && is_being_deleted(decode_node_leniently(JsonParser{}.parse(read.body)))) return false;
    Value patch = patch_for(node, edit);
    if (patch.is_null()) return false;

    // The list of taints is replaced whole, so the write must fail if anyone has come between.
    patch["metadata"]["resourceVersion"] = node.at("metadata").at("resourceVersion");
    const kube::Reply written = client.patch(kNodes.path(name.str()), kube::Patch::Merge, patch.dump(), call);
    if (written.status == kNotFound) return false;
    if (written.status == kConflict && attempt < kMaxAttempts) continue;
    written.expect_ok(fmt::format("change the taints of {}", name));
    return true;
  }
}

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
