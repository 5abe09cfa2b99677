{{- if .Values.controller.enabled }}
{{- $controller := .Values.controller }}
{{- include "stepdown.controller.check" $controller }}
{{- $part := dict "root" . "name" "controller" "values" $controller "podAnnotations" (dict) }}
{{- $_ := set $part "reserved" (include "stepdown.controller.reservedFlags" . | fromYaml) }}

{{- /* If the only replica evicted itself and then found no room, nothing would add a node for it. */}}
{{- if and (eq (include "stepdown.controller.mode" .) "scaling") (eq (int $controller.replicas) 1) }}
{{- $_ := set $part.podAnnotations "cluster-autoscaler.kubernetes.io/safe-to-evict" "false" }}
{{- end }}

{{- $groups := list }}
{{- range $controller.nodeGroups }}
{{- $groups = append $groups (printf "%d:%d:%s" (int .min) (int .max) .name) }}
{{- end }}
{{- $replacement := $controller.replacement | default dict }}
{{- $flags := dict
  "address" (print ":" $controller.httpPort)
  "namespace" .Release.Namespace
  "cloud-provider" $controller.cloudProvider
  "retire-nodes" (ternary $controller.retireNodes "" (kindIs "bool" $controller.retireNodes))
  "book-runs" (ternary $controller.bookRuns "" (kindIs "bool" $controller.bookRuns))
  "dry-run" $controller.dryRun
  "max-node-age" $replacement.maxNodeAge
  "replace-drifted-nodes" ($replacement.drifted | default "")
  "max-node-replacements" $replacement.atOnce
  "no-replacements-during" $replacement.notDuring
  "node-selector" $controller.managedNodes
  "min-nodes" ($controller.minNodes | default "")
  "headroom" (include "stepdown.controller.headroom" $controller | fromJsonArray)
  "nodes" $groups
  "node-group-auto-discovery" $controller.autoDiscovery
  "cluster-name" $controller.clusterName }}

{{- $volumes := $controller.extraVolumes }}
{{- $mounts := $controller.extraVolumeMounts }}
{{- $config := $controller.cloudConfig }}
{{- if or $config.contents $config.secretName }}
{{- $_ := set $flags "cloud-config" (print "/etc/stepdown/cloud/" $config.secretKey) }}
{{- $secret := $config.secretName | default (include "stepdown.name" $part) }}
{{- $volumes = append $volumes (dict "name" "cloud-config" "secret" (dict "secretName" $secret)) }}
{{- $mounts = append $mounts (dict "name" "cloud-config" "mountPath" "/etc/stepdown/cloud" "readOnly" true) }}
{{- end }}
{{- with $config.contents }}
{{- $_ := set $part.podAnnotations "checksum/cloud-config" (sha256sum .) }}
{{- end }}
{{- with $controller.credentialsSecretName }}
{{- $volumes = append $volumes (dict "name" "credentials" "secret" (dict "secretName" .)) }}
{{- $mounts = append $mounts (dict "name" "credentials" "mountPath" "/etc/stepdown/credentials" "readOnly" true) }}
{{- end -}}

apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "stepdown.metadata" $part | nindent 2 }}
spec:
  replicas: {{ $controller.replicas }}
  selector:
    matchLabels:
      {{- include "stepdown.selector" $part | nindent 6 }}
  template:
    metadata:
      {{- include "stepdown.podMetadata" $part | nindent 6 }}
    spec:
      {{- include "stepdown.podSpec" $part | nindent 6 }}
      {{- if not $controller.priorityClassName }}
      priorityClassName: {{ include "stepdown.name" $part }}
      {{- end }}
      {{- include "stepdown.spread" $part | nindent 6 }}
      containers:
        - {{ include "stepdown.container" $part | indent 10 | trim }}
          args:
            - controller
            {{- print (include "stepdown.flags" $flags) (include "stepdown.extraArgs" $part) | trim | nindent 12 }}
          ports:
            - {name: http, containerPort: {{ $controller.httpPort }}}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /health-check, port: http}
            timeoutSeconds: 5
          {{- with $mounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with $volumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- if gt (int $controller.replicas) 1 }}
---
{{ include "stepdown.disruptionBudget" $part }}
{{- end }}
{{- end }}
