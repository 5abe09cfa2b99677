# A pod to size, one that asks for the peak rule, one that opts out, and one that release 0.1.0 has sized.
kind: LimitRange
metadata: {name: builds}
spec: {limits: [{type: Container, defaultRequest: {cpu: 1}}]}
---
kind: Pod
metadata: {name: plain}
spec: {restartPolicy: Never, containers: [{name: step-0}, {name: step-1}]}
---
kind: Pod
metadata: {name: peak, annotations: {stepdown.dev/sizing: peak}}
spec:
  restartPolicy: Never
  containers: [{name: step-0, resources: {requests: {cpu: 2}}}, {name: step-1, resources: {requests: {cpu: 2}}}]
---
kind: Pod
metadata: {name: opted-out, annotations: {stepdown.dev/sizing: "off"}}
spec: {restartPolicy: Never, containers: [{name: step-0}, {name: step-1}]}
---
kind: Pod
metadata: {name: sized, annotations: {stepdown.dev/sized: "share: pod requests cpu 2 to 1 #024eb812"}}
spec:
  restartPolicy: Never
  containers: [{name: step-0, resources: {requests: {cpu: 500m}}}, {name: step-1, resources: {requests: {cpu: 500m}}}]
