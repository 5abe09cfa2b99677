# What one build gets unless it says otherwise. The webhook divides defaultRequest among a pod's steps, and keeps
# every step at or above min.
apiVersion: v1
kind: LimitRange
metadata:
  name: builds
spec:
  limits:
    - type: Container
      defaultRequest: {cpu: "1", memory: 2Gi}
      default: {cpu: "2", memory: 4Gi}
      min: {cpu: 50m, memory: 64Mi}
