# Needs Tekton. Its steps run in turn, yet Kubernetes would reserve the sum of what they state: 4 cores. In the mode
# `peak` the pod requests what its largest step does: 2. Tekton passes the annotation on to the pod.
apiVersion: tekton.dev/v1
kind: TaskRun
metadata:
  generateName: three-steps-
  annotations:
    stepdown.dev/sizing: peak
spec:
  taskSpec:
    steps:
      - name: fetch
        image: busybox
        script: echo fetch
        computeResources:
          requests: {cpu: 500m, memory: 256Mi}
      - name: compile
        image: busybox
        script: echo compile
        computeResources:
          requests: {cpu: "2", memory: 2Gi}
      - name: test
        image: busybox
        script: echo test
        computeResources:
          requests: {cpu: 1500m, memory: 1Gi}
