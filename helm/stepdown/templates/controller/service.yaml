{{- if .Values.controller.enabled }}
{{- $part := dict "root" . "name" "controller" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "stepdown.metadata" $part | nindent 2 }}
spec:
  selector:
    {{- include "stepdown.selector" $part | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.controller.httpPort }}, targetPort: http}
{{- end }}
