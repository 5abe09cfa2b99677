kind: Pod
metadata:
  name: web
  labels: {app: web}
  creationTimestamp: 2026-01-31T09:00:00Z
  ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]
spec:
  nodeName: a
  nodeSelector: {zone: x}
  containers:
    - {name: step-a, ports: [{hostPort: 80}], resources: {requests: {cpu: 500m}, limits: {memory: 1Gi}}}
  tolerations: [{key: ci, operator: Exists, effect: NoSchedule}]
  topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: &app {matchLabels: {app: web}}}
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: *app}]
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: cores, operator: Gt, values: ["4"]}]}]
  volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]
---
kind: Node
metadata: {<<: {name: a}}
spec: {taints: [{key: ci, effect: NoSchedule}]}
