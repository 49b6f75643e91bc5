{{/* Every pool, over its engine's defaults and the general ones, with its name, ports and key. */}}
{{- define "murmur.pools" -}}
{{- $pools := dict -}}
{{- range $name, $given := .Values.modelServers }}
  {{- $engine := get $.Values.modelServerEngines $given.engine }}
  {{- $pool := mergeOverwrite (deepCopy $.Values.modelServerDefaults) (deepCopy $engine) (deepCopy $given) }}
  {{- $_ := set $pool "name" (printf "%s-model-%s" (include "murmur.name" $) $name) }}
  {{- $_ := set $pool "port" (ternary 8000 11434 (eq $pool.engine "vllm")) }}
  {{- $_ := set $pool "serverPort" (add1 $pool.port) }}
  {{- $_ := set $pool "graceSeconds" $.Values.graceSeconds }}
  {{- $parser := "" }}
  {{- range $start, $known := $.Values.toolParsers }}
    {{- if hasPrefix $start (first $pool.models) }}{{ $parser = $known }}{{ end }}
  {{- end }}
  {{- $_ := set $pool "toolParser" (default $parser $pool.toolParser) }}
  {{- $made := dict "name" (printf "%s-model-key" (include "murmur.name" $)) "key" "key" }}
  {{- $_ := set $pool "key" (dig $name "key" $made (default dict $.Values.endpoints)) }}
  {{- $_ := set $pools $name $pool }}
{{- end }}
{{- toYaml $pools }}
{{- end }}

{{/*
An engine takes a pool, and gives its container's command, health path and variables.
It listens on loopback, where only its pod's gate reaches it.
*/}}
{{- define "murmur.engine.vllm" -}}
health: /health
command:
  - vllm
  - serve
  - {{ first .models | quote }}
  - --host=127.0.0.1
  - --port={{ .serverPort }}
  - --tensor-parallel-size={{ max 1 .gpus }}
  # Otherwise the model's own files add a top_k and a penalty that no request asked for.
  - --generation-config=vllm
  - --enable-prompt-tokens-details
  # Otherwise it aborts its calls when it is told to stop.
  - --shutdown-timeout={{ int .graceSeconds }}
  {{- with .toolParser }}
  - --enable-auto-tool-choice
  - --tool-call-parser={{ . }}
  {{- end }}
  {{- with .reasoningParser }}
  - --reasoning-parser={{ . }}
  {{- end }}
  {{- with .contextTokens }}
  - --max-model-len={{ int . }}
  {{- end }}
env:
  # PyTorch asks for the user's name, and this id has none in the image.
  - { name: USER, value: vllm }
  - { name: VLLM_NO_USAGE_STATS, value: "1" }
  {{- with .hfToken }}
  - name: HF_TOKEN
    valueFrom: { secretKeyRef: {{ toJson . }} }
  {{- end }}
{{- end }}

{{- define "murmur.engine.ollama" -}}
health: /api/version
command: [ollama, serve]
env:
  - { name: OLLAMA_HOST, value: "127.0.0.1:{{ .serverPort }}" }
  - { name: OLLAMA_NUM_PARALLEL, value: {{ quote .concurrency }} }
  - { name: OLLAMA_KEEP_ALIVE, value: "-1" }
  - { name: OLLAMA_NO_CLOUD, value: "1" }
# Runs before the gate, so that no caller meets a server that lacks its models.
download:
  - sh
  - -ec
  - |
    ollama serve &
    server=$!
    until ollama list >/dev/null 2>&1; do kill -0 $server; sleep 1; done
    for model; do ollama show "$model" >/dev/null 2>&1 || ollama pull "$model"; done
    kill $server
  - download
  {{- range .models }}
  - {{ quote . }}
  {{- end }}
{{- end }}
