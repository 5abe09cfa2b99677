#include "controller/watches.hpp"

#include "io/codec/decode.hpp"

namespace stepdown {
namespace {

// Long enough for a watch to reconnect.
constexpr Duration kMaxStaleness = 5s;

// Takes no pods and is never removed. Without it, the node's instance would seem never to have registered, and be
// deleted for that.
Node decode_node_leniently(Json json) {
  Node node{.name = json["metadata"]["name"].text(),
            .uid = json["metadata"]["uid"].text(),
            .provider_id = json["spec"]["providerID"].text(),
            .ready = true,
            .cordoned = true};
  node.annotations["cluster-autoscaler.kubernetes.io/scale-down-disabled"] = "true";
  return node;
}

}  // namespace

template <class T>
void Watches::watch(const kube::Client& client, kube::Resource resource, All<T> Objects::* list, Decode<T> decode,
                    Decode<T> lenient_decode, std::function<void()> on_change) {
  auto cache = std::make_shared<kube::Cache<T>>(client, std::move(resource), std::move(decode), std::move(on_change),
                                                std::move(lenient_decode));
  caches_.push_back(cache.get());
  copiers_.emplace_back([cache, list](Objects& objects) {
    All<T> all = cache->all();
    all.insert(all.end(), (objects.*list).begin(), (objects.*list).end());
    objects.*list = std::move(all);
  });
}

Watches::Watches(const kube::Client& client, std::function<void()> on_demand) {
  const auto refused = std::make_shared<bool>();
  watch(
      client, kube::resources::kUnfinishedPods, &Objects::pods,
      [refused](Json json) {
        Pod pod = decode_pod(json);
        *refused = *refused || (pod.pending() && pod.scheduling == Scheduling::Unschedulable);
        return pod;
      },
      decode_pod_leniently,
      [refused, on_demand = std::move(on_demand)] {
        if (std::exchange(*refused, false)) on_demand();
      });
  watch(client, kube::resources::kNodes, &Objects::nodes, decode_node, decode_node_leniently);
  watch(client, kube::resources::kNamespaces, &Objects::namespaces, decode_namespace);
  watch(client, {"policy/v1", "poddisruptionbudgets"}, &Objects::budgets, decode_budget);
  watch(client, {"v1", "persistentvolumeclaims"}, &Objects::claims, decode_claim);
  watch(client, {"v1", "persistentvolumes"}, &Objects::volumes, decode_volume);
  watch(client, {"storage.k8s.io/v1", "storageclasses"}, &Objects::storage_classes, decode_storage_class);
  watch(client, {"storage.k8s.io/v1", "csinodes"}, &Objects::csi_nodes, decode_csi_node);

  const auto watch_workloads = [&](kube::Resource resource, std::string_view kind) {
    watch(client, std::move(resource), &Objects::workloads, [kind](Json json) { return decode_workload(json, kind); });
  };
  watch_workloads({"v1", "replicationcontrollers"}, "ReplicationController");
  watch_workloads({"apps/v1", "replicasets"}, "ReplicaSet");
  watch_workloads({"apps/v1", "statefulsets"}, "StatefulSet");
  watch_workloads({"apps/v1", "daemonsets"}, "DaemonSet");
  watch_workloads({"batch/v1", "jobs"}, "Job");
}

std::string Watches::fault() const {
  for (const kube::AnyCache* cache : caches_) {
    if (const kube::CacheHealth health = cache->health(); health.synced && health.staleness > kMaxStaleness) {
      return fmt::format("the watch of {} is stale: {}", cache->resource().plural, health.fault);
    }
  }
  return first_unsynced(caches_);
}

Objects Watches::objects() const {
  Objects objects;
  for (const auto& copy : copiers_) copy(objects);
  return objects;
}

}  // namespace stepdown
