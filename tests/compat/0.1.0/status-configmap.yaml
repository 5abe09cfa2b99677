apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-autoscaler-status
  namespace: stepdown
  annotations: {cluster-autoscaler.kubernetes.io/last-updated: 2023-11-14 22:13:20 +0000 UTC}
data:
  status: |
    time: 2023-11-14 22:13:20 +0000 UTC
    autoscalerStatus: Running
    clusterWide:
      health:
        status: Healthy
        nodeCounts: {registered: {total: 1, ready: 1, notStarted: 0}, longUnregistered: 0, unregistered: 0}
        lastProbeTime: "2023-11-14T22:13:20Z"
        lastTransitionTime: "2023-11-14T22:13:20Z"
      scaleUp: {status: NoActivity, lastProbeTime: "2023-11-14T22:13:20Z", lastTransitionTime: "2023-11-14T22:13:20Z"}
      scaleDown: {status: NoCandidates, lastProbeTime: "2023-11-14T22:13:20Z", lastTransitionTime: "2023-11-14T22:13:20Z"}
    nodeGroups:
      - name: "ci"
        health:
          status: Healthy
          nodeCounts: {registered: {total: 1, ready: 1, notStarted: 0}, longUnregistered: 0, unregistered: 0}
          cloudProviderTarget: 1
          minSize: 0
          maxSize: 10
          lastProbeTime: "2023-11-14T22:13:20Z"
          lastTransitionTime: "2023-11-14T22:13:20Z"
        scaleUp: {status: NoActivity, lastProbeTime: "2023-11-14T22:13:20Z", lastTransitionTime: "2023-11-14T22:13:20Z"}
        scaleDown: {status: NoCandidates, lastProbeTime: "2023-11-14T22:13:20Z", lastTransitionTime: "2023-11-14T22:13:20Z"}
