{{- range $name, $pool := include "murmur.pools" . | fromYaml }}
{{- $engine := include (print "murmur.engine." $pool.engine) $pool | fromYaml }}
{{- $env := concat (list (dict "name" "HOME" "value" "/cache")) $engine.env (default list $pool.env) }}
{{- $gpus := ternary (dict "limits" (dict "nvidia.com/gpu" $pool.gpus)) dict (gt (int $pool.gpus) 0) }}
---
# Headless, so that each replica has its own name and an episode can stay with its prefix cache.
apiVersion: v1
kind: Service
metadata:
  name: {{ $pool.name }}
  labels: {{- include "murmur.labels" $ | nindent 4 }}
spec:
  clusterIP: None
  # A starting replica then refuses connections, where a missing name would be cached as missing.
  publishNotReadyAddresses: true
  selector:
    {{- include "murmur.selector" $ | nindent 4 }}
    app.kubernetes.io/component: model-{{ $name }}
  ports:
    - { name: model, port: {{ $pool.port }} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $pool.name }}
  labels: {{- include "murmur.labels" $ | nindent 4 }}
spec:
  serviceName: {{ $pool.name }}
  replicas: {{ $pool.replicas }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: &pods
      {{- include "murmur.selector" $ | nindent 6 }}
      app.kubernetes.io/component: model-{{ $name }}
  template:
    metadata:
      labels: *pods
      annotations: {{ default dict $pool.podAnnotations | toJson }}
    spec:
      {{- include "murmur.pod" (list $ $pool) | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $.Values.graceSeconds 20 }}
      initContainers:
        {{- with $engine.download }}
        - name: download
          image: {{ quote $pool.image }}
          command: {{ toJson . }}
          env: {{ toJson $env }}
          resources: {{ toJson $pool.resources }}
          volumeMounts:
            - { name: cache, mountPath: /cache }
            - { name: tmp, mountPath: /tmp }
          {{- include "murmur.containerSecurity" $ | nindent 10 }}
        {{- end }}
        # A sidecar. Murmur's own image would reload every model at each upgrade.
        - name: gate
          image: {{ default "node:24-bookworm-slim" $pool.gateImage | quote }}
          restartPolicy: Always
          command: [node, --input-type=module, --eval, {{ $.Files.Get "files/gate.js" | toJson }}]
          ports:
            - { name: model, containerPort: {{ $pool.port }} }
          env:
            - { name: GATE_PORT, value: {{ quote $pool.port }} }
            - { name: SERVER_PORT, value: {{ quote $pool.serverPort }} }
            - { name: HEALTH_PATH, value: {{ $engine.health }} }
            - name: GATE_KEY
              valueFrom: { secretKeyRef: {{ toJson $pool.key }} }
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { memory: 512Mi }
          {{- include "murmur.containerSecurity" $ | nindent 10 }}
      containers:
        - name: {{ $pool.engine }}
          image: {{ quote $pool.image }}
          command: {{ concat $engine.command (default list $pool.args) | toJson }}
          env: {{ toJson $env }}
          startupProbe:
            httpGet: &health { path: {{ $engine.health }}, port: {{ $pool.port }} }
            periodSeconds: 10
            failureThreshold: {{ div (add $pool.startupSeconds 9) 10 }}
          readinessProbe: { httpGet: *health, timeoutSeconds: 5 }
          livenessProbe: { httpGet: *health, timeoutSeconds: 10, failureThreshold: 12 }
          resources: {{ merge $gpus $pool.resources | toJson }}
          volumeMounts:
            - { name: cache, mountPath: /cache }
            - { name: tmp, mountPath: /tmp }
            - { name: shm, mountPath: /dev/shm }
          {{- include "murmur.containerSecurity" $ | nindent 10 }}
      volumes:
        - { name: tmp, emptyDir: {} }
        # The GPUs of one replica talk through shared memory, and the default is 64 MB.
        - { name: shm, emptyDir: { medium: Memory } }
  volumeClaimTemplates:
    - metadata: { name: cache }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $pool.cache.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ quote $pool.cache.size }} }
---
# The gate holds without this. It also covers the ports that vLLM's processes open for each other.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $pool.name }}
  labels: {{- include "murmur.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "murmur.selector" $ | nindent 6 }}
      app.kubernetes.io/component: model-{{ $name }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: {{ $pool.port }} }]
      from:
        - podSelector:
            matchLabels: {{- include "murmur.selector" $ | nindent 14 }}
{{- end }}
