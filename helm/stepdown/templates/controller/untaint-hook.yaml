{{- /*
Runs after the release is deleted, or rolled back to observing. By then the controller has lost its rights, so even
while its pod shuts down it cannot put a taint back. The hook therefore brings a role and a service account of its own.

kubectl knows no hooks, and would start the Job at once. So it is rendered only for an installer that lists the
cluster's kinds, as Helm, Flux and Argo CD do, and `helm template` by itself does not.
*/}}
{{- $mode := include "stepdown.controller.mode" . }}
{{- $events := list }}
{{- if include "stepdown.untaint.wanted" . }}{{ $events = append $events "post-delete" }}{{ end }}
{{- if include "stepdown.untaint.afterRollback" . }}{{ $events = append $events "post-rollback" }}{{ end }}
{{- if and $events (.Capabilities.APIVersions.Has "batch/v1/Job") }}
{{- $hook := dict "helm.sh/hook" (join "," $events) "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $lifts := or (ne $mode "scaling") (include "stepdown.runs.mayBeHeld" .) }}
{{- $values := omit .Values.controller "env" "envFrom" }}
{{- /* Every node that could take the Job may be closed, and nothing else is left to open one. */}}
{{- $closed := dict "key" (include "stepdown.policy.closedTaint" . | trimAll "\"") "operator" "Exists" }}
{{- $_ := set $values "tolerations" (append ($values.tolerations | default list) $closed) }}
{{- $part := dict "root" . "name" "untaint" "annotations" $hook "values" $values }}

{{- if include "stepdown.account.hookHasOwn" . }}
---
{{ include "stepdown.serviceAccount" $part }}
{{- end }}
{{- if include "stepdown.rbac.created" . }}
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
  - apiGroups: [actions.github.com]
    resources: [ephemeralrunners]
    verbs: [list]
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
            {{- if ne $mode "steering" }}
            - --all
            {{- if or (eq $mode "observing") (eq (include "stepdown.controller.besideAutoscaler" .) "true") }}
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
