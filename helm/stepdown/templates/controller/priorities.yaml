{{- if and .Values.controller.enabled .Values.controller.expanderPriorities -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-autoscaler-priority-expander
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "stepdown.labels" (dict "root" . "name" "controller") | nindent 4 }}
data:
  priorities: |
    {{- range $priority, $patterns := .Values.controller.expanderPriorities }}
    {{ $priority }}: {{ toJson $patterns }}
    {{- end }}
{{- end }}
