{{/* Binds the part's role to its service account. Add "kind" to the part: Role or ClusterRole. */}}
{{- define "stepdown.binding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  {{- include (ternary "stepdown.metadata" "stepdown.clusterMetadata" (eq .kind "Role")) . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: {{ include "stepdown.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "stepdown.name" . }}
    namespace: {{ quote .root.Release.Namespace }}
{{- end }}

{{- define "stepdown.serviceAccount" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "stepdown.metadata" . | nindent 2 }}
{{- end }}
