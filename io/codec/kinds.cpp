#include "io/codec/kinds.hpp"

#include "io/codec/decode.hpp"

namespace stepdown {
namespace {

template <auto list, auto decode>
void add(Objects& objects, Json object, std::string_view /*kind*/) {
  (objects.*list).push_back(std::make_shared<const decltype(decode(object))>(decode(object)));
}

void add_workload(Objects& objects, Json object, std::string_view kind) {
  objects.workloads.push_back(std::make_shared<const Workload>(decode_workload(object, kind)));
}

constexpr std::array kKinds{
    Kind{"", "Node", "nodes", add<&Objects::nodes, decode_node>},
    Kind{"", "Pod", "pods", add<&Objects::pods, decode_pod>},
    Kind{"", "Namespace", "namespaces", add<&Objects::namespaces, decode_namespace>},
    Kind{"policy", "PodDisruptionBudget", "poddisruptionbudgets", add<&Objects::budgets, decode_budget>},
    Kind{"", "ReplicationController", "replicationcontrollers", add_workload},
    Kind{"apps", "ReplicaSet", "replicasets", add_workload},
    Kind{"apps", "StatefulSet", "statefulsets", add_workload},
    Kind{"apps", "DaemonSet", "daemonsets", add_workload},
    Kind{"batch", "Job", "jobs", add_workload},
    Kind{"", "PersistentVolumeClaim", "persistentvolumeclaims", add<&Objects::claims, decode_claim>},
    Kind{"", "PersistentVolume", "persistentvolumes", add<&Objects::volumes, decode_volume>},
    Kind{"storage.k8s.io", "StorageClass", "storageclasses", add<&Objects::storage_classes, decode_storage_class>},
    Kind{"storage.k8s.io", "CSINode", "csinodes", add<&Objects::csi_nodes, decode_csi_node>},
};

}  // namespace

std::span<const Kind> object_kinds() { return kKinds; }

}  // namespace stepdown
