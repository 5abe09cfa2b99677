{{- if .Values.webhook.enabled }}
{{- $part := dict "root" . "name" "webhook" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "stepdown.metadata" $part | nindent 2 }}
spec:
  selector:
    {{- include "stepdown.selector" $part | nindent 4 }}
  ports:
    - {name: https, port: {{ .Values.webhook.port }}, targetPort: https}
    - {name: http, port: {{ .Values.webhook.httpPort }}, targetPort: http}
{{- end }}
