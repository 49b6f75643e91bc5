{{- define "murmur.python.name" -}}
{{ include "murmur.name" . }}-python
{{- end }}

{{/* A reference to the hosts' token, as JSON. */}}
{{- define "murmur.python.token" -}}
{{ .Values.python.token | default (dict "name" (include "murmur.python.name" .) "key" "token") | toJson }}
{{- end }}

{{/* The key `python` of the API's and the workers' murmur.yaml. */}}
{{- define "murmur.python.config" -}}
{{- $name := include "murmur.python.name" . -}}
key_env: MURMUR_PYTHON_TOKEN
urls:
  {{- /* Hosts that are scaled to nothing keep the first address, so their sweeps wait for it. */}}
  {{- range until (max 1 .Values.python.replicas | int) }}
  - http://{{ $name }}-{{ . }}.{{ $name }}.{{ $.Release.Namespace }}.svc:7418
  {{- end }}
{{- with .Values.python.settings }}
{{ toYaml . }}
{{- end }}
{{- end }}
