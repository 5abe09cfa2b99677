# Needs no CI engine. Under limit-range.yaml its four steps would reserve 4 cores and 8Gi; sized, they reserve 1 and 2Gi.
#
#   kubectl create -f pod.yaml --dry-run=server -o yaml
apiVersion: v1
kind: Pod
metadata:
  generateName: four-steps-
spec:
  restartPolicy: Never
  containers:
    - {name: step-fetch, image: busybox, command: [echo, fetch]}
    - {name: step-compile, image: busybox, command: [echo, compile]}
    - {name: step-test, image: busybox, command: [echo, test]}
    - {name: step-publish, image: busybox, command: [echo, publish]}
