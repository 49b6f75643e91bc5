{{- $components := list "api" "worker" "relay" "projector" }}
{{- if .Values.python.image }}{{ $components = append $components "python" }}{{ end }}
{{- range $name, $_ := .Values.modelServers }}
  {{- $components = append $components (print "model-" $name) }}
{{- end }}

{{- range $components }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "murmur.name" $ }}-{{ . }}
  labels: {{- include "murmur.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 1
  # Pods that are unready because Postgres is down must not hold up a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "murmur.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ . }}
{{- end }}
