{{- if .Values.modelServers }}
{{- $name := printf "%s-model-key" (include "murmur.name" .) }}
{{- $kept := lookup "v1" "Secret" .Release.Namespace $name | dig "data" "key" "" }}
# The key of every pool that is given none. An upgrade keeps it, since running pods have read it.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "murmur.labels" . | nindent 4 }}
data:
  key: {{ $kept | default (randAlphaNum 48 | b64enc) | quote }}
{{- end }}
