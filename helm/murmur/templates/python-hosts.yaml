{{- if .Values.python.image }}
{{- $python := .Values.python }}
{{- $name := include "murmur.python.name" . }}
{{- $config := dict "python" (default dict $python.settings) | toYaml }}
{{- if not $python.token }}
{{- $kept := lookup "v1" "Secret" .Release.Namespace $name | dig "data" "token" "" }}
---
# An upgrade keeps it, since running pods have read it.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "murmur.labels" . | nindent 4 }}
data:
  token: {{ $kept | default (randAlphaNum 48 | b64enc) | quote }}
{{- else if has (pick $python.token "name" "key") (list (pick .Values.tokens.operator "name" "key") (pick (default dict .Values.tokens.read) "name" "key")) }}
{{- fail "python.token is one of the API's tokens, and hosts run users' code: give them their own" }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "murmur.labels" . | nindent 4 }}
data:
  murmur.yaml: {{ toJson $config }}
---
# Headless, so that each replica has its own name and an episode can stay in one host's memory.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "murmur.labels" . | nindent 4 }}
spec:
  clusterIP: None
  # A starting replica then refuses connections, where a missing name would be cached as missing.
  publishNotReadyAddresses: true
  selector:
    {{- include "murmur.selector" . | nindent 4 }}
    app.kubernetes.io/component: python
  ports:
    - { name: python, port: 7418 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "murmur.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ $python.replicas }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: &pods
      {{- include "murmur.selector" . | nindent 6 }}
      app.kubernetes.io/component: python
  template:
    metadata:
      labels: *pods
      annotations:
        checksum/config: {{ sha256sum $config | quote }}
        {{- with $python.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "murmur.pod" (list . $python) | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .Values.graceSeconds 20 }}
      # The pod's first process then reaps the children of a Python process that was killed.
      shareProcessNamespace: true
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: *pods }
      containers:
        - name: python
          image: {{ quote $python.image }}
          command: [murmur]
          args: {{ concat (list "serve" "python") $python.files | toJson }}
          ports:
            # The PodMonitor would send the API's read token to a port named http.
            - { name: python, containerPort: 7418 }
          # It runs users' code, so it gets no secret but its own token and those of python.env.
          env:
            - { name: HOME, value: /tmp }
            - { name: MURMUR_HOST, value: 0.0.0.0 }
            - { name: MURMUR_PORT, value: "7418" }
            - { name: MURMUR_CONFIG, value: /etc/murmur/murmur.yaml }
            - { name: MURMUR_GRACE_SECONDS, value: {{ quote .Values.graceSeconds }} }
            - { name: LOG_LEVEL, value: {{ .Values.logLevel }} }
            - name: MURMUR_TOKEN
              valueFrom: { secretKeyRef: {{ include "murmur.python.token" . }} }
            {{- with $python.env }}{{ toYaml . | nindent 12 }}{{ end }}
          # It listens once it has loaded the code.
          startupProbe:
            httpGet: { path: /healthz, port: python }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: {{ div (add1 $python.startupSeconds) 2 }}
          readinessProbe:
            httpGet: { path: /readyz, port: python }
            periodSeconds: 10
            timeoutSeconds: 8
          livenessProbe:
            httpGet: { path: /healthz, port: python }
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{ toJson $python.resources }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: config, mountPath: /etc/murmur, readOnly: true }
          {{- include "murmur.containerSecurity" . | nindent 10 }}
      volumes:
        - { name: tmp, emptyDir: {} }
        - name: config
          configMap: { name: {{ $name }} }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "murmur.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "murmur.selector" . | nindent 6 }}
      app.kubernetes.io/component: python
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 7418 }]
      from:
        - podSelector:
            matchLabels: {{- include "murmur.selector" . | nindent 14 }}
            matchExpressions:
              - { key: app.kubernetes.io/component, operator: In, values: [api, worker] }
        {{- with .Values.networkPolicy.metricsFrom }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
