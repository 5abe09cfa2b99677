{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "stepdown.metadata" (dict "root" $ "name" "metrics" "labels" .labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: stepdown
      app.kubernetes.io/instance: {{ quote $.Release.Name }}
  endpoints:
    - port: http
      interval: {{ .interval }}
{{- end }}
{{- end }}
