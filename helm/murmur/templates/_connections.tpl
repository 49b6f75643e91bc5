{{/*
Each connection is YAML with three mappings, all keyed by variable name:
values (text), secrets (references), and files (references, mounted; the variable gets the path).
*/}}

{{- define "murmur.connection.postgres" -}}
{{- with .Values.postgres }}
{{- if .ca }}
secrets: { POSTGRES_URL: {{ toJson .url }} }
files: { POSTGRES_CA: {{ toJson .ca }} }
values: { DATABASE_URL: "$(POSTGRES_URL)?sslmode=verify-full&sslrootcert=$(POSTGRES_CA)" }
{{- else }}
secrets: { DATABASE_URL: {{ toJson .url }} }
{{- end }}
{{- end }}
{{- end }}

{{/* The most pods that connect to Postgres at once: in an upgrade, a quarter more of each service. */}}
{{- define "murmur.mostPods" -}}
{{- $workers := ternary .Values.autoscaling.maxReplicas .Values.worker.replicas .Values.autoscaling.enabled -}}
{{- $pods := 0 -}}
{{- range list .Values.api.replicas $workers .Values.relay.replicas .Values.projector.replicas }}
  {{- $pods = add $pods . (div (add . 3) 4) }}
{{- end }}
{{- max 1 $pods -}}
{{- end }}

{{/* Each pod's share of the connections. A service needs 4, and has no use for more than 10. */}}
{{- define "murmur.poolSize" -}}
{{- div (default 90 .Values.postgres.connections) (include "murmur.mostPods" .) | min 10 | max 4 -}}
{{- end }}

{{- define "murmur.connection.kafka" -}}
{{- with .Values.kafka }}
values:
  KAFKA_BROKERS: {{ join "," .brokers | quote }}
  KAFKA_TOPIC: {{ quote .topic }}
  KAFKA_PARTITIONS: {{ quote .partitions }}
  KAFKA_REPLICATION: {{ quote .replication }}
  KAFKA_TLS: {{ if or .tls.enabled .tls.ca .tls.cert }}"true"{{ end }}
  KAFKA_SASL_MECHANISM: {{ quote .sasl.mechanism }}
  KAFKA_SASL_USERNAME: {{ quote .sasl.username }}
secrets:
  KAFKA_SASL_PASSWORD: {{ toJson .sasl.password }}
files:
  KAFKA_TLS_CA: {{ toJson .tls.ca }}
  KAFKA_TLS_CERT: {{ toJson .tls.cert }}
  KAFKA_TLS_KEY: {{ toJson .tls.key }}
{{- end }}
{{- end }}

{{- define "murmur.connection.temporal" -}}
{{- with .Values.temporal }}
values:
  TEMPORAL_ADDRESS: {{ quote .address }}
  TEMPORAL_NAMESPACE: {{ quote .namespace }}
  TEMPORAL_TASK_QUEUE: {{ quote .taskQueue }}
  TEMPORAL_TLS: {{ if or .tls.enabled .tls.ca .tls.cert .apiKey }}"true"{{ end }}
secrets:
  TEMPORAL_API_KEY: {{ toJson .apiKey }}
files:
  TEMPORAL_TLS_CA: {{ toJson .tls.ca }}
  TEMPORAL_TLS_CERT: {{ toJson .tls.cert }}
  TEMPORAL_TLS_KEY: {{ toJson .tls.key }}
{{- end }}
{{- end }}

{{- define "murmur.connection.models" -}}
secrets:
  {{- range $name, $endpoint := merge (include "murmur.pools" . | fromYaml) (deepCopy (default dict .Values.endpoints)) }}
  {{ include "murmur.keyVariable" $name }}: {{ toJson $endpoint.key }}
  {{- end }}
files:
  {{- range $name, $endpoint := .Values.endpoints }}
  {{ include "murmur.keyVariable" $name }}_CA: {{ toJson $endpoint.ca }}
  {{- end }}
{{- end }}

{{- define "murmur.connection.python" -}}
{{- if .Values.python.image }}
secrets: { MURMUR_PYTHON_TOKEN: {{ include "murmur.python.token" . }} }
{{- end }}
{{- end }}

{{- define "murmur.connection.clients" -}}
secrets:
  MURMUR_TOKEN: {{ toJson .Values.tokens.operator }}
  MURMUR_READ_TOKEN: {{ toJson .Values.tokens.read }}
{{- end }}

{{/* Takes (list $ NAMES) and merges those connections, leaving out what is not set. */}}
{{- define "murmur.connections" -}}
{{- $root := first . -}}
{{- $merged := dict "values" dict "secrets" dict "files" dict -}}
{{- range last . }}
  {{- range $kind, $entries := include (print "murmur.connection." .) $root | fromYaml }}
    {{- range $variable, $entry := $entries }}
      {{- if $entry }}{{ $_ := set (get $merged $kind) $variable $entry }}{{ end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- toYaml $merged }}
{{- end }}

{{/* Merged connections as env entries. Values come last, as $(NAME) sees only earlier entries. */}}
{{- define "murmur.env" -}}
{{- range $variable, $secret := .secrets }}
- name: {{ $variable }}
  valueFrom: { secretKeyRef: {{ toJson $secret }} }
{{- end }}
{{- range $variable, $_ := .files }}
- { name: {{ $variable }}, value: /etc/murmur/{{ lower $variable }}.pem }
{{- end }}
{{- range $variable, $value := .values }}
- { name: {{ $variable }}, value: {{ quote $value }} }
{{- end }}
{{- end }}
