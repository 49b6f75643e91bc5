{{- if .Values.networkPolicy.enabled }}
# Closes every pod of the release. A rule without peers would admit everyone, so none is written.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "murmur.name" . }}
  labels: {{- include "murmur.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "murmur.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- with .Values.networkPolicy.metricsFrom }}
  ingress:
    - from: {{ toJson . }}
      ports: [{ port: 7410 }]
  {{- end }}
{{- with .Values.networkPolicy.apiFrom }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "murmur.name" $ }}-api
  labels: {{- include "murmur.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "murmur.selector" $ | nindent 6 }}
      app.kubernetes.io/component: api
  policyTypes: [Ingress]
  ingress:
    - from: {{ toJson . }}
      ports: [{ port: 7410 }]
{{- end }}
{{- end }}
