{{- if and .Values.controller.enabled .Values.controller.cloudConfig.contents -}}
# A Secret, because for Cluster API the file is a kubeconfig.
apiVersion: v1
kind: Secret
metadata:
  {{- include "stepdown.metadata" (dict "root" . "name" "controller") | nindent 2 }}
type: Opaque
data:
  {{ quote .Values.controller.cloudConfig.secretKey }}: {{ b64enc .Values.controller.cloudConfig.contents }}
{{- end }}
