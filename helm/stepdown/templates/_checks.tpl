{{/* These refuse what the program would refuse at start. Each takes (dict "name" "the.value" "text" "…"). */}}

{{- define "stepdown.check.selector" -}}
{{- $value := `[A-Za-z0-9]([-.\w]{0,61}[A-Za-z0-9])?` }}
{{- $key := print `([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?` $value }}
{{- $set := printf `\s+(in|notin)\s*\([\s,]*%s([\s,]+%s)*[\s,]*\)` $value $value }}
{{- $one := printf `\s*(!\s*%s|%s(\s*(==?|!=)\s*(%s)?|\s*[<>]\s*\d+|%s)?)\s*` $key $key $value $set }}
{{- if not (mustRegexMatch (printf `^(%s(,%s)*,?)?$` $one $one) .text) }}
{{- fail (printf "%s: %q is not a label selector, such as pool=ci,zone in (a,b)" .name .text) }}
{{- end }}
{{- end }}

{{- define "stepdown.check.schedule" -}}
{{- $seen := dict }}
{{- range $word := regexFindAll `[^\s,]+` .text -1 }}
{{- $kind := "days" }}
{{- if regexMatch `^\d` $word }}
{{- $kind = "range of hours" }}
{{- $clock := `([01]?\d|2[0-3]):[0-5]\d` }}
{{- $ends := splitList "-" (regexReplaceAll `(^|-)0(\d)` $word "${1}${2}") }}
{{- if or (not (regexMatch (printf `^%s-(%s|24:00)$` $clock $clock) $word)) (eq (first $ends) (last $ends)) }}
{{- fail (printf "%s: %q is not a range of hours, such as 08:00-18:00" $.name $word) }}
{{- end }}
{{- else }}
{{- range splitn "-" 2 (lower $word) }}
{{- if or (lt (len .) 3) (not (contains (print " " .) " monday tuesday wednesday thursday friday saturday sunday")) }}
{{- $kind = "time zone" }}
{{- end }}
{{- end }}
{{- end }}
{{- /* Helm shows the time of an unknown zone as UTC. Where it does not know Berlin, it knows no zone at all. */}}
{{- if and (eq $kind "time zone") (not (regexMatch `^(Etc/)?(UTC|UCT|Universal|Zulu)$` $word)) }}
{{- if and (eq (dateInZone "MST" 0 $word) "UTC") (ne (dateInZone "MST" 0 "Europe/Berlin") "UTC") }}
{{- fail (printf "%s: %q is neither a day or a range of days, such as Mon-Fri, nor a time zone" $.name $word) }}
{{- end }}
{{- end }}
{{- if and (hasKey $seen $kind) (ne $kind "days") }}
{{- fail (printf "%s: %q is a second %s, and a schedule has one" $.name $word $kind) }}
{{- end }}
{{- $_ := set $seen $kind true }}
{{- end }}
{{- if not (omit $seen "time zone") }}
{{- fail (printf "%s: expected days or hours, such as \"Mon-Fri 08:00-18:00 Europe/Berlin\"" .name) }}
{{- end }}
{{- end }}
