# How release 0.2.0 booked room: a node that advertises it, an anchor that has booked there, one that waits for a node,
# and the offer to the webhook. Each anchor has booked 3 cores and 2Gi, its own request included.
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: booked
    labels: {kubernetes.io/hostname: booked, kubernetes.io/os: linux, pool: ci, stepdown.dev/simulated-group: ci}
  spec:
    providerID: simulated://booked
    taints: [{key: ci, effect: NoSchedule}]
  status:
    capacity: &room {cpu: "4", memory: 16Gi, pods: "110", stepdown.dev/run-millicores: 4k, stepdown.dev/run-memory: 16Gi}
    allocatable: *room
    conditions: [{type: Ready, status: "True", lastTransitionTime: "2023-11-14T22:00:00Z"}]

- apiVersion: v1
  kind: Pod
  metadata:
    name: running
    namespace: default
    labels:
      app.kubernetes.io/component: affinity-assistant
      app.kubernetes.io/instance: running
      tekton.dev/pipeline: service
      tekton.dev/pipelineRun: running
  spec:
    <<: &anchor
      nodeSelector: {pool: ci}
      tolerations: [{key: ci, operator: Exists}]
      containers:
      - name: affinity-assistant
        image: example.com/image
        resources:
          requests: &booking {cpu: 50m, memory: 100Mi, stepdown.dev/run-millicores: 3k, stepdown.dev/run-memory: "2147483648"}
          limits: *booking
    nodeName: booked

- apiVersion: v1
  kind: Pod
  metadata:
    name: waiting
    namespace: default
    labels:
      app.kubernetes.io/component: affinity-assistant
      app.kubernetes.io/instance: waiting
      tekton.dev/pipeline: service
      tekton.dev/pipelineRun: waiting
  spec: *anchor

- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: stepdown-run-room
    namespace: stepdown
    annotations:
      stepdown.dev/fill-order: '[["booked"]]'
      stepdown.dev/node-shapes: >-
        [{"labels":{"kubernetes.io/os":"linux","pool":"ci","stepdown.dev/simulated-group":"ci"},"room":{"cpu":"4","memory":"16Gi","pods":"110"},"taints":["ci:NoSchedule"]}]
  spec: {renewTime: "2023-11-14T22:13:20.000000Z", leaseDurationSeconds: 120}
