# Every Helm value, at its default.
image: {repository: stepdown, tag: '', digest: '', pullPolicy: IfNotPresent}
imagePullSecrets: []
fullnameOverride: ''
commonLabels: {}
installCRDs: true
checkExtraArgs: true
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
webhook:
  enabled: true
  replicas: 2
  sizing: share
  stepPrefix: step-
  repair: true
  sizeInitContainers: false
  raiseRequests: false
  guardEvictions: ''
  dryRun: false
  excludedNamespaces: []
  namespaceSelector: {}
  objectSelector: {}
  timeoutSeconds: 3
  configurationAnnotations: {}
  port: 10250
  httpPort: 8085
  hostNetwork: false
  certificate:
    source: self-managed
    issuerRef: {}
    secretName: ''
    caBundle: ''
  extraArgs: {}
  env: []
  envFrom: []
  extraVolumes: []
  extraVolumeMounts: []
  resources:
    requests: {cpu: 50m, memory: 32Mi}
    limits: {memory: 256Mi}
  serviceAccount:
    annotations: {}
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ''
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
controller:
  enabled: true
  replicas: 1
  cloudProvider: none
  retireNodes: null
  bookRuns: null
  dryRun: false
  managedNodes: ''
  minNodes: 0
  replacement:
    maxNodeAge: ''
    drifted: false
    atOnce: ''
    notDuring: []
  headroom: []
  nodeGroups: []
  autoDiscovery: []
  clusterName: ''
  expanderPriorities: {}
  cloudConfig: {contents: '', secretName: '', secretKey: cloud-config}
  credentialsSecretName: ''
  clusterAPI:
    infrastructureGroups: [infrastructure.cluster.x-k8s.io]
  untaintOnUninstall: true
  httpPort: 8085
  extraArgs: {}
  env: []
  envFrom: []
  extraVolumes: []
  extraVolumeMounts: []
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}
  serviceAccount:
    annotations: {}
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ''
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
monitoring:
  scrapeAnnotations: true
  serviceMonitor:
    enabled: false
    labels: {}
    interval: 30s
  alerts:
    enabled: false
    labels: {}
    disabled: []
    overrides: {}
  dashboard:
    enabled: false
    labels: {grafana_dashboard: '1'}
    annotations: {}
