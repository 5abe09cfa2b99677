# A job's profile and a pipeline's, which have every field between them.
job:
  apiVersion: stepdown.dev/v1alpha1
  kind: Profile
  metadata: {name: job-service-compile-aff005d75ea46f42, namespace: default}
  spec:
    subject: Job
    name: service/compile
    updated: "2023-11-14T22:13:20Z"
    engine: tekton
    builds:
    - {duration: 4m30s, requested: [2000, 4096], used: [600, 900], pod: 4000000001}
    - {duration: 1m, requested: [2000, 4096], given: [750, 1024], used: [700, 1024], pod: 2, failure: OOMKilled}
    - {duration: 10s, requested: [2000, 4096], pod: 3, failure: Evicted}
    - {duration: 5m, requested: [2000, 4096], used: [650, 950], pod: 4, failure: Error, startsContainers: true}
    runs: []
run:
  apiVersion: stepdown.dev/v1alpha1
  kind: Profile
  metadata: {name: run-service-cc37e1946446a284, namespace: default}
  spec:
    subject: Run
    name: service
    updated: "2023-11-14T22:13:20Z"
    builds: [{duration: 12m}]
    runs:
    - {largest: {cpu: "2", memory: 4Gi}, peak: {cpu: "2", memory: 4Gi}, ended: false}
    - {largest: {cpu: 2500m, memory: 4Gi}, peak: {cpu: "3", memory: 6Gi}, ended: true}
