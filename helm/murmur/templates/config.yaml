{{- $endpoints := dict }}

{{- range $name, $given := .Values.endpoints }}
  {{- $endpoint := omit $given "key" "ca" }}
  {{- if $given.key }}{{ $_ := set $endpoint "key_env" (include "murmur.keyVariable" $name) }}{{ end }}
  {{- if $given.ca }}
    {{- $_ := set $endpoint "ca_file" (printf "/etc/murmur/%s_ca.pem" (include "murmur.keyVariable" $name | lower)) }}
  {{- end }}
  {{- $_ := set $endpoints $name $endpoint }}
{{- end }}

{{- range $name, $pool := include "murmur.pools" . | fromYaml }}
  {{- $given := dig $name dict $endpoints }}
  {{- if $given.urls }}
    {{- fail (printf "endpoints.%s has urls, and modelServers has a pool of that name: rename one of them" $name) }}
  {{- end }}
  {{- $isVllm := eq $pool.engine "vllm" }}
  {{- /* A pool scaled to nothing keeps its first address, so its sweeps wait for it. */}}
  {{- $replicas := max 1 $pool.replicas | int }}
  {{- $urls := list }}
  {{- range until $replicas }}
    {{- $host := printf "%s-%d.%s.%s.svc" $pool.name . $pool.name $.Release.Namespace }}
    {{- $urls = append $urls (printf "http://%s:%d%s" $host (int $pool.port) (ternary "/v1" "" $isVllm)) }}
  {{- end }}
  {{- $endpoint := dict "api" (ternary "openai" "ollama" $isVllm) "urls" $urls "concurrency" (mul $pool.concurrency $replicas) }}
  {{- $_ := set $endpoint "key_env" (include "murmur.keyVariable" $name) }}
  {{- with $pool.contextTokens }}{{ $_ := set $endpoint "context_tokens" (int .) }}{{ end }}
  {{- $_ := set $endpoints $name (mergeOverwrite $endpoint $given) }}
{{- end }}

{{- $plugins := list }}
{{- range keys .Values.plugins | sortAlpha }}
  {{- $plugins = append $plugins (print "./" .) }}
{{- end }}

{{- $config := dict "endpoints" $endpoints "plugins" $plugins }}
{{- if .Values.python.image }}
  {{- $_ := set $config "python" (include "murmur.python.config" . | fromYaml) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "murmur.name" . }}
  labels: {{- include "murmur.labels" . | nindent 4 }}
data:
  murmur.yaml: |
    {{- toYaml $config | nindent 4 }}
  {{- range $file, $source := .Values.plugins }}
  {{ $file }}: {{ toJson $source }}
  {{- end }}
