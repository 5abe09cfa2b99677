{{- if and (include "stepdown.runs.releasedByWebhook" .) (include "stepdown.policy.wanted" .) -}}
{{ include "stepdown.policy.head" (dict "root" . "name" "nodes" "accounts" (list "webhook") "resources" (list "nodes")) }}
  variables:
    {{- include "stepdown.policy.variables" (list "spec" "taints" "[]") | nindent 4 }}
  validations:
    - message: of a node, stepdown's webhook may only remove the taint that keeps booked room
      expression: >-
        {{- include "stepdown.policy.sameExcept" (list "object.metadata" "oldObject.metadata" `key in ["generation", "managedFields"]`) | nindent 8 }} &&
        {{- include "stepdown.policy.sameExcept" (list "object.spec" "oldObject.spec" `key == "taints"`) | nindent 8 }} &&
        variables.taints.all(taint, taint in variables.oldTaints) &&
        variables.oldTaints.all(taint, taint.key == {{ include "stepdown.policy.closedTaint" . }} || taint in variables.taints)
{{- end }}
