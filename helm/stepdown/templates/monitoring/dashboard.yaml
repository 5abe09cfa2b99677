{{- with .Values.monitoring.dashboard }}
{{- if .enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "stepdown.metadata" (dict "root" $ "name" "dashboard" "labels" .labels "annotations" .annotations) | nindent 2 }}
data:
  {{- ($.Files.Glob "dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}
{{- end }}
