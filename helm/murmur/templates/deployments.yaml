{{- /* A service gets the secrets of the connections that it makes, and no others. */}}
{{- $services := dict
  "api" (list "postgres" "temporal" "kafka" "models" "python" "clients")
  "worker" (list "postgres" "temporal" "models" "python")
  "relay" (list "postgres" "kafka")
  "projector" (list "postgres" "kafka")
}}
{{- $image := printf "%s:%s" .Values.image.repository (default .Chart.AppVersion .Values.image.tag) }}

{{- range $service, $uses := $services }}
{{- $settings := get $.Values $service }}
{{- $connections := include "murmur.connections" (list $ $uses) | fromYaml }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "murmur.name" $ }}-{{ $service }}
  labels:
    {{- include "murmur.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $service }}
spec:
  {{- if not (and (eq $service "worker") $.Values.autoscaling.enabled) }}
  replicas: {{ $settings.replicas }}
  {{- end }}
  strategy:
    # If a migration or a new pod fails, every old pod keeps running.
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  selector:
    matchLabels: &pods
      {{- include "murmur.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $service }}
  template:
    metadata:
      labels: *pods
      annotations:
        checksum/config: {{ include (print $.Template.BasePath "/config.yaml") $ | sha256sum | quote }}
        {{- with $settings.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "murmur.pod" (list $ $settings) | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $.Values.graceSeconds 20 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: *pods }
      initContainers:
        # Migrations take a lock, and here no probe can cut a long one short.
        - name: migrate
          image: {{ quote $image }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [migrate]
          env:
            {{- include "murmur.connections" (list $ (list "postgres")) | fromYaml | include "murmur.env" | indent 12 }}
            {{- with $settings.env }}{{ toYaml . | nindent 12 }}{{ end }}
          resources: {{ toJson $settings.resources }}
          volumeMounts: &mounts
            - { name: tmp, mountPath: /tmp }
            # Inside the package, so that a plugin can import murmur-sim and zod.
            - { name: config, mountPath: /app/config, readOnly: true }
            {{- if $connections.files }}
            - { name: certificates, mountPath: /etc/murmur, readOnly: true }
            {{- end }}
          {{- include "murmur.containerSecurity" $ | nindent 10 }}
      containers:
        - name: {{ $service }}
          image: {{ quote $image }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [serve, {{ $service }}]
          ports:
            - { name: http, containerPort: 7410 }
          env:
            - { name: MURMUR_HOST, value: 0.0.0.0 }
            - { name: MURMUR_PORT, value: "7410" }
            - { name: MURMUR_CONFIG, value: /app/config/murmur.yaml }
            - { name: MURMUR_GRACE_SECONDS, value: {{ quote $.Values.graceSeconds }} }
            - { name: DATABASE_POOL_SIZE, value: {{ include "murmur.poolSize" $ | quote }} }
            - { name: LOG_LEVEL, value: {{ $.Values.logLevel }} }
            {{- include "murmur.env" $connections | indent 12 }}
            {{- with $settings.env }}{{ toYaml . | nindent 12 }}{{ end }}
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          # A lost dependency makes a pod unready. Only a stuck process is restarted.
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 10
            timeoutSeconds: 8
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          {{- if eq $service "api" }}
          # Requests still arrive until every node has dropped the pod from the Service.
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
          {{- end }}
          resources: {{ toJson $settings.resources }}
          volumeMounts: *mounts
          {{- include "murmur.containerSecurity" $ | nindent 10 }}
      volumes:
        - { name: tmp, emptyDir: {} }
        - name: config
          configMap: { name: {{ include "murmur.name" $ }} }
        {{- with $connections.files }}
        - name: certificates
          projected:
            defaultMode: 288 # 0440
            sources:
              {{- range $variable, $secret := . }}
              - secret:
                  name: {{ quote $secret.name }}
                  items: [{ key: {{ quote $secret.key }}, path: {{ lower $variable }}.pem }]
              {{- end }}
        {{- end }}
{{- end }}
