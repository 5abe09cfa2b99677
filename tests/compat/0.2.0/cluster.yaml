# Nodes with the taints and annotations that release 0.2.0 added, in the middle of what they stand for.
kind: List
items:
- &node
  apiVersion: v1
  kind: Node
  metadata:
    name: asked
    labels: &in-group {stepdown.dev/simulated-group: ci}
    annotations: {stepdown.dev/retire: "true"}
  spec: {taints: [{key: stepdown.dev/replacing, value: "1700000000", effect: PreferNoSchedule}]}
  status:
    capacity: &room {cpu: "4", memory: 16Gi, pods: "110", stepdown.dev/run-millicores: 4k, stepdown.dev/run-memory: 16Gi}
    allocatable: *room
    conditions: [{type: Ready, status: "True", lastTransitionTime: "2023-11-14T22:00:00Z"}]
- <<: *node
  metadata: {name: candidate, labels: *in-group, annotations: {stepdown.dev/soft-tainted: "true"}}
  spec: {taints: [{key: DeletionCandidateOfClusterAutoscaler, value: "1700000000", effect: PreferNoSchedule}]}
- <<: *node
  metadata:
    name: draining
    labels: *in-group
    annotations: {stepdown.dev/cordoned: "true", stepdown.dev/removal: draining}
  spec: &in-removal
    unschedulable: true
    taints: [{key: ToBeDeletedByClusterAutoscaler, value: "1700000000", effect: NoSchedule}]
- <<: *node
  metadata:
    name: deleting
    labels: *in-group
    annotations: {stepdown.dev/cordoned: "true", stepdown.dev/removal: deleting}
  spec: *in-removal
