# Nodes and pods with every taint and annotation that release 0.1.0 wrote or read.
kind: List
items:
- &node
  kind: Node
  metadata: {name: roomy, annotations: {cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"}}
  status:
    allocatable: {cpu: 4, memory: 16Gi, pods: 110}
    conditions: [{type: Ready, status: "True"}]
- {<<: *node, metadata: {name: kept, annotations: {karpenter.sh/do-not-disrupt: "true"}}}
- <<: *node
  metadata: {name: candidate}
  spec: {taints: [{key: DeletionCandidateOfClusterAutoscaler, value: "1700000000", effect: PreferNoSchedule}]}
- <<: *node
  metadata: {name: retiring}
  spec:
    taints:
    - {key: stepdown.dev/retiring, value: "1700000000", effect: PreferNoSchedule}
- {<<: *node, metadata: {name: unsafe}}
- {<<: *node, metadata: {name: undisturbed}}
- {<<: *node, metadata: {name: evictable}}
- {<<: *node, metadata: {name: scratch}}
- {<<: *node, metadata: {name: daemon}}

- {kind: ReplicaSet, apiVersion: apps/v1, metadata: {name: web}, spec: {replicas: 3}}
- kind: Pod
  metadata: {name: build, creationTimestamp: "2023-11-14T22:00:00Z"}
  spec:
    nodeName: retiring
    restartPolicy: Never
    containers: &small [{name: main, resources: {requests: {cpu: 100m}}}]
- kind: Pod
  metadata:
    name: unsafe
    annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
    ownerReferences: &web [{apiVersion: apps/v1, kind: ReplicaSet, name: web, controller: true}]
  spec: {nodeName: unsafe, containers: *small}
- kind: Pod
  metadata: {name: undisturbed, annotations: {karpenter.sh/do-not-disrupt: "true"}, ownerReferences: *web}
  spec: {nodeName: undisturbed, containers: *small}
- kind: Pod
  metadata: {name: evictable, annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "true"}}
  spec: {nodeName: evictable, containers: *small}
- kind: Pod
  metadata:
    name: scratch
    annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: cache}
    ownerReferences: *web
  spec: {nodeName: scratch, containers: *small, volumes: [{name: cache, emptyDir: {}}]}
- kind: Pod
  metadata: {name: daemon, annotations: {cluster-autoscaler.kubernetes.io/daemonset-pod: "true"}}
  spec: {nodeName: daemon, containers: *small}
- kind: Pod
  metadata: {name: huge}
  spec: {containers: [{name: main, resources: {requests: {cpu: 64}}}]}
