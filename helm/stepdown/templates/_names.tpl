{{/* A "part" is (dict "root" $ "name" "webhook"): one of the webhook, the controller and the untaint hook. */}}

{{/* Short enough that the longest suffix still fits the 63 characters of a Service's name. */}}
{{- define "stepdown.fullname" -}}
{{- $release := ternary .Release.Name (print .Release.Name "-stepdown") (contains "stepdown" .Release.Name) -}}
{{- .Values.fullnameOverride | default $release | replace "." "-" | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "stepdown.name" -}}
{{ include "stepdown.fullname" .root }}-{{ .name }}
{{- end }}

{{- define "stepdown.selector" -}}
app.kubernetes.io/name: stepdown
app.kubernetes.io/instance: {{ quote .root.Release.Name }}
app.kubernetes.io/component: {{ .name }}
{{- end }}

{{/* Ours win over the user's, because selectors depend on them. */}}
{{- define "stepdown.labels" -}}
{{- $labels := include "stepdown.selector" . | fromYaml -}}
{{- $_ := set $labels "app.kubernetes.io/version" .root.Chart.AppVersion -}}
{{- merge $labels (.labels | default dict) .root.Values.commonLabels | toYaml -}}
{{- end }}

{{/* The name and labels of a part's object. Add "labels" to the part for more. */}}
{{- define "stepdown.clusterMetadata" -}}
name: {{ include "stepdown.name" . }}
labels:
  {{- include "stepdown.labels" . | nindent 2 }}
{{- with .annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "stepdown.metadata" -}}
namespace: {{ quote .root.Release.Namespace }}
{{ include "stepdown.clusterMetadata" . }}
{{- end }}
