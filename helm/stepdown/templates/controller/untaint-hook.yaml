{{- /*
Runs after the release is deleted, not before: by then the controller has lost its rights, so even while its pod
shuts down it cannot put a taint back. The hook therefore brings a service account of its own.
*/}}
{{- $mode := include "stepdown.controller.mode" . }}
{{- if and .Values.controller.enabled .Values.controller.untaintOnUninstall (ne $mode "observing") }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $lifts := include "stepdown.runs.mayBeHeld" . }}
{{- $part := dict "root" . "name" "untaint" "annotations" $hook "values" (omit .Values.controller "env" "envFrom") -}}

{{ include "stepdown.serviceAccount" $part }}
---
{{ include "stepdown.binding" (merge (dict "kind" "ClusterRole") $part) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "stepdown.clusterMetadata" $part | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list{{ if $lifts }}, get, patch{{ end }}]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [stepdown-placement]
    verbs: [list, delete]
  {{- if include "stepdown.runs.migrating" . }}
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [stepdown-run-room]
    verbs: [list, delete]
  {{- end }}
  {{- if eq $mode "scaling" }}
  {{- include "stepdown.controller.rivalLeaseRule" . | nindent 2 }}
  {{- end }}
{{- if and $lifts (include "stepdown.policy.wanted" .) }}
---
{{ include "stepdown.policy.pods" (merge (dict "accounts" (list "untaint")) $part) }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "stepdown.metadata" (merge (dict "annotations" (dict "helm.sh/hook-weight" "1")) $part) | nindent 2 }}
spec:
  backoffLimit: 3
  # Within the five minutes for which Helm waits.
  activeDeadlineSeconds: 240
  template:
    metadata:
      labels:
        {{- include "stepdown.labels" (merge (dict "labels" .Values.controller.podLabels) $part) | nindent 8 }}
    spec:
      {{- include "stepdown.podSpec" $part | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{ include "stepdown.container" $part | indent 10 | trim }}
          args:
            - untaint
            {{- if eq $mode "scaling" }}
            - --all
            {{- if eq (include "stepdown.controller.besideAutoscaler" .) "true" }}
            - --ignore-cluster-autoscaler-lease
            {{- end }}
            {{- end }}
      {{- /* The nodes are in another cluster, so the hook needs the controller's kubeconfig. */}}
      {{- $controller := .Values.controller }}
      {{- if $controller.extraArgs.kubeconfig }}
            {{- include "stepdown.flags" (pick $controller.extraArgs "kubeconfig" "context") | trim | nindent 12 }}
        {{- $volumes := $controller.extraVolumes }}
        {{- $mounts := $controller.extraVolumeMounts }}
        {{- with $controller.credentialsSecretName }}
        {{- $volumes = append $volumes (dict "name" "credentials" "secret" (dict "secretName" .)) }}
        {{- $mounts = append $mounts (dict "name" "credentials" "mountPath" "/etc/stepdown/credentials" "readOnly" true) }}
        {{- end }}
          volumeMounts:
            {{- toYaml $mounts | nindent 12 }}
      volumes:
        {{- toYaml $volumes | nindent 8 }}
      {{- end }}
{{- end }}
