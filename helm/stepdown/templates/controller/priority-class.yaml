{{- if and .Values.controller.enabled (not .Values.controller.priorityClassName) }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  {{- include "stepdown.clusterMetadata" (dict "root" . "name" "controller") | nindent 2 }}
description: Puts stepdown's controller ahead of pending builds, without evicting a running one.
# The highest that a class may have, other than the system's.
value: 1000000000
preemptionPolicy: Never
{{- end }}
