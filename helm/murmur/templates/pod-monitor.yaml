{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "murmur.name" . }}
  labels:
    {{- include "murmur.labels" . | nindent 4 }}
    {{- with .Values.podMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  # Makes the job "murmur", which infra/alerts.yaml looks for.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "murmur.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      authorization:
        credentials: {{ pick .Values.tokens.read "name" "key" | toJson }}
    {{- if .Values.python.image }}
    - port: python
      authorization:
        credentials: {{ pick (include "murmur.python.token" . | fromJson) "name" "key" | toJson }}
    {{- end }}
{{- end }}
