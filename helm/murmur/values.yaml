# A secret is always a reference, { name, key }, to a Secret in the release's namespace.

image:
  repository: murmur # build infra/Dockerfile and push it to your registry
  tag: '' # default: the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

logLevel: info
graceSeconds: 120 # how long a stopping pod lets its model calls finish

tokens:
  operator: { name: murmur, key: token }
  read: { name: murmur, key: read-token, optional: true }

postgres:
  url: { name: murmur, key: database-url }
  # With a CA the chart appends ?sslmode=verify-full and its path, so the URL must have no query.
  ca: {}
  # What this release may open in all, at its most pods. Postgres allows 100 unless it is told otherwise.
  connections: 90

kafka:
  brokers: [kafka-kafka-bootstrap:9092]
  topic: murmur.events
  partitions: 6 # these two apply when Murmur creates the topic
  replication: -1 # the broker's default
  tls: { enabled: false, ca: {}, cert: {}, key: {} } # any of the three files also enables it
  sasl:
    mechanism: '' # plain, scram-sha-256 or scram-sha-512
    username: ''
    password: {}

temporal:
  address: temporal-frontend:7233
  namespace: default
  taskQueue: murmur
  apiKey: {} # Temporal Cloud; enables TLS
  tls: { enabled: false, ca: {}, cert: {}, key: {} }

# Model servers outside the chart, as in murmur.yaml, but with a secret in place of key_env:
#   hosted: { api: openai, urls: [https://llm.example.org/v1], key: { name: llm, key: key } }
# A private CA is a secret too: ca: { name: llm, key: ca.crt }
# An entry with the name of a pool adds to that pool's endpoint: qwen: { timeout_seconds: 600 }
endpoints: {}

# File name to source: --set-file 'plugins.my-study\.js=my-study.js'
plugins: {}

# Pools of model servers. Each becomes the endpoint of its name; see values-gpu.yaml.
modelServers: {}

# What a pool has unless it says otherwise.
modelServerDefaults:
  replicas: 1
  gpus: 1 # per replica
  gateImage: node:24-bookworm-slim # runs the sidecar that asks callers for the pool's key
  startupSeconds: 1800 # to download and load the weights
  cache: { size: 100Gi, storageClass: '' } # one volume per replica
  resources:
    requests: { cpu: 2, memory: 16Gi }
  tolerations:
    - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }

modelServerEngines:
  vllm:
    image: vllm/vllm-openai:v0.29.0 # built for CUDA 13, so nodes need NVIDIA's driver 580 or later
    concurrency: 64 # calls at once, per replica
  ollama: { image: 'ollama/ollama:0.24.0', concurrency: 4 }

# vLLM's parser of tool calls, by the start of a model's name, unless a pool has a toolParser.
# The longest start counts. No parser suits all, and a wrong one can keep a model from answering.
toolParsers:
  HuggingFaceTB/SmolLM3: hermes
  Qwen/Qwen2.5: hermes
  Qwen/Qwen3-: hermes
  Qwen/Qwen3-Coder: qwen3_coder
  meta-llama/Llama-3.: llama3_json
  openai/gpt-oss: openai

# Hosts of Python episodes, which are off without an image. They also take env, podAnnotations,
# nodeSelector, tolerations, affinity and runtimeClassName.
python:
  image: '' # with its tag; infra/python.Dockerfile shows how to make one
  files: [] # in the image
  replicas: 2
  token: {} # default: one that the chart makes
  startupSeconds: 300 # to import the files
  settings: # those under `python` in murmur.yaml
    processes: 2
    memory_mb: 1024 # how much each process may grow; the limit below has to leave room for that
  resources:
    requests: { cpu: 1, memory: 1Gi }
    limits: { memory: 4Gi }

# Each of the four also takes env, podAnnotations, nodeSelector, tolerations and affinity.
api:
  replicas: 2
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }

worker:
  replicas: 2
  resources:
    requests: { cpu: 1, memory: 1Gi }
    limits: { memory: 2Gi }

relay:
  replicas: 1
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }

projector:
  replicas: 2
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 1Gi }

# Scales workers by CPU. An endpoint's concurrency is shared among all workers, so one more
# helps only when they are short of CPU, and not when tasks queue for a busy model.
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  cpuPercent: 70

ingress:
  enabled: false
  host: ''
  className: ''
  tlsSecretName: ''
  annotations: # ingress-nginx's; give another controller the same in its own terms
    nginx.ingress.kubernetes.io/proxy-body-size: '0' # the API has its own limits, and an archive none
    nginx.ingress.kubernetes.io/proxy-request-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-read-timeout: '3600' # a large analysis or rebuild is silent for long
    nginx.ingress.kubernetes.io/proxy-send-timeout: '3600'

# For the four services. Python hosts and pools of model servers always have a policy.
networkPolicy:
  enabled: false
  apiFrom: # NetworkPolicy peers; add your ingress controller's namespace
    - podSelector: {}
  metricsFrom: [] # also admitted to the Python hosts, whether or not this is enabled

podMonitor: # needs the Prometheus operator, and the read token
  enabled: false
  labels: {}
