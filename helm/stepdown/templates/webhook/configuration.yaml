{{- if .Values.webhook.enabled }}
{{- $webhook := .Values.webhook }}
{{- $part := dict "root" . "name" "webhook" "annotations" (deepCopy $webhook.configurationAnnotations) }}
{{- /* Otherwise AKS takes over namespaceSelector, and an upgrade with Helm 4 conflicts with it. */}}
{{- $_ := merge $part.annotations (dict "admissions.enforcer/disabled" "true") }}
{{- $name := include "stepdown.name" $part }}
{{- if eq $webhook.certificate.source "cert-manager" }}
{{- $_ := set $part.annotations "cert-manager.io/inject-ca-from" (print .Release.Namespace "/" $name) }}
{{- end }}
{{- $excluded := concat (list "kube-system" .Release.Namespace) $webhook.excludedNamespaces | uniq -}}

apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "stepdown.clusterMetadata" $part | nindent 2 }}
webhooks:
  - name: sizing.stepdown.dev
    admissionReviewVersions: [v1]
    clientConfig:
      service:
        namespace: {{ quote .Release.Namespace }}
        name: {{ $name }}
        port: {{ $webhook.port }}
        path: /mutate
      {{- /* Otherwise the field is the webhook's or cert-manager's, and an upgrade must leave it alone. */}}
      {{- with $webhook.certificate.caBundle }}
      caBundle: {{ b64enc . }}
      {{- end }}
    failurePolicy: Ignore
    timeoutSeconds: {{ $webhook.timeoutSeconds }}
    sideEffects: None
    reinvocationPolicy: IfNeeded
    rules:
      - operations: [CREATE]
        apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        scope: Namespaced
    matchConditions:
      {{- /* What core/engines knows pods by. A namespace's annotation, which is not visible here, may choose any mode. */}}
      - name: is-a-ci-pod
        expression: >-
          object.spec.containers.exists(c, c.name.startsWith({{ quote $webhook.stepPrefix }})) ||
          has(object.metadata.annotations) &&
          ["stepdown.dev/job", "stepdown.dev/in-turn"].exists(key, key in object.metadata.annotations) ||
          has(object.metadata.labels) &&
          ["tekton.dev/taskRun", "tekton.dev/task", "tekton.dev/pipelineTask", "actions-ephemeral-runner",
          "actions-runner", "job.runner.gitlab.com/pod", "workflows.argoproj.io/workflow", "jenkins/label",
          "prow.k8s.io/job", "created-by-prow", "buildkite.com/job-uuid", "woodpecker-ci.org/task-uuid",
          "batch.kubernetes.io/job-name"].exists(key, key in object.metadata.labels)
    namespaceSelector:
      {{- with $webhook.namespaceSelector.matchLabels }}
      matchLabels:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ toJson $excluded }}
        {{- with $webhook.namespaceSelector.matchExpressions }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    {{- with $webhook.objectSelector }}
    objectSelector:
      {{- toYaml . | nindent 6 }}
    {{- end }}
{{- end }}
