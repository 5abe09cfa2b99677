# The group ci has no node, so only this says that its nodes have the label learned=yes and a daemon.
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-autoscaler-status
  namespace: stepdown
  labels: {stepdown.dev/status: "true"}
  annotations: {cluster-autoscaler.kubernetes.io/last-updated: 2023-11-14 22:13:20 +0000 UTC}
data:
  overview.json: |
    {"time":"2023-11-14T22:13:20Z","role":"scaling","hasProvider":true,"flags":["--scale-down-unneeded-time=2m"],
     "scanIntervalSeconds":10,"cooldownUntil":"2023-11-14T22:20:00Z",
     "groups":[{"name":"ci","min":0,"max":10,"target":0,"ready":0,"upcoming":0,"healthy":true}],
     "nodeCounts":{"unremovable":0,"retiring":0,"unneeded":0,"deleting":0},"spareNodes":[],
     "headroom":[{"name":"by-day","wanted":0,"free":0}],"waitingCount":1,
     "waiting":[{"pod":"default/huge","since":"2023-11-14T22:10:00Z","cause":"no_room","group":"",
                 "message":"no node has room"}]}
  groups.json: |
    {"gpuLabel":"","staticPods":{},"groups":{"ci":{"describesTaints":true,"max":10,"min":0,"target":0,
     "template":{"metadata":{"name":"ci","labels":{"stepdown.dev/simulated-group":"ci"}},"spec":{"unschedulable":false},
                 "status":{"allocatable":{"cpu":"4","memory":"16Gi","pods":"110"},
                           "capacity":{"cpu":"4","memory":"16Gi","pods":"110"}}}}}}
  scale-up.json: |
    {"templates":{"ci":{"description":"","modelledOn":"ci-1","taken":"2023-11-14T22:13:00Z",
     "node":{"metadata":{"name":"ci","labels":{"learned":"yes","stepdown.dev/simulated-group":"ci"}},
             "spec":{"unschedulable":false},
             "status":{"allocatable":{"cpu":"4","memory":"16Gi","pods":"110"},
                       "capacity":{"cpu":"4","memory":"16Gi","pods":"110"}}},
     "daemons":[{"metadata":{"namespace":"kube-system","name":"logs-a","labels":{"app":"logs"},
                             "ownerReferences":[{"controller":true,"kind":"DaemonSet","name":"logs"}]},
                 "spec":{"nodeName":"ci","containers":[{"resources":{"requests":{"cpu":"1"}}}]}}]}}}
  status: |
    time: 2023-11-14 22:13:20 +0000 UTC
    autoscalerStatus: Running
    clusterWide:
      health:
        status: Healthy
        nodeCounts: {registered: {total: 0, ready: 0, notStarted: 0}, longUnregistered: 0, unregistered: 0}
        lastProbeTime: "2023-11-14T22:13:20Z"
        lastTransitionTime: "2023-11-14T22:13:20Z"
      scaleUp: {status: NoActivity, lastProbeTime: "2023-11-14T22:13:20Z", lastTransitionTime: "2023-11-14T22:13:20Z"}
      scaleDown: {status: NoCandidates, lastProbeTime: "2023-11-14T22:13:20Z", lastTransitionTime: "2023-11-14T22:13:20Z"}
    nodeGroups:
      - name: "ci"
        health:
          status: Healthy
          nodeCounts: {registered: {total: 0, ready: 0, notStarted: 0}, longUnregistered: 0, unregistered: 0}
          cloudProviderTarget: 0
          minSize: 0
          maxSize: 10
          lastProbeTime: "2023-11-14T22:13:20Z"
          lastTransitionTime: "2023-11-14T22:13:20Z"
        scaleUp: {status: NoActivity, lastProbeTime: "2023-11-14T22:13:20Z", lastTransitionTime: "2023-11-14T22:13:20Z"}
        scaleDown: {status: NoCandidates, lastProbeTime: "2023-11-14T22:13:20Z", lastTransitionTime: "2023-11-14T22:13:20Z"}
