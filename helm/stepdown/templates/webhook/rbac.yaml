{{- if .Values.webhook.enabled }}
{{- $books := include "stepdown.controller.books" . }}
{{- $part := dict "root" . "name" "webhook" -}}
{{ include "stepdown.serviceAccount" (merge (pick .Values.webhook.serviceAccount "annotations") $part) }}
---
{{ include "stepdown.binding" (merge (dict "kind" "ClusterRole") $part) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "stepdown.clusterMetadata" $part | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [limitranges, namespaces, resourcequotas]
    verbs: [list, watch]
  - apiGroups: [tekton.dev]
    resources: [taskruns{{ if $books }}, pipelineruns, pipelines, tasks{{ end }}]
    verbs: [list, watch]
  - apiGroups: [stepdown.dev]
    resources: [profiles]
    verbs: [list, watch]
{{- if $books }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [stepdown-run-room]
    verbs: [list, watch]
{{- end }}
{{- if .Values.webhook.guardEvictions }}
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
{{- end }}
{{- if eq .Values.webhook.certificate.source "self-managed" }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [{{ include "stepdown.name" $part }}]
    verbs: [get, patch]
---
{{ include "stepdown.binding" (merge (dict "kind" "Role") $part) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "stepdown.metadata" $part | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ include "stepdown.webhook.secret" . }}]
    verbs: [get, patch]
{{- end }}
{{- end }}
