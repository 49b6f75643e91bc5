# The whole stack on one machine; see docs/kubernetes.md. Only loopback ports are published.
name: murmur

x-murmur: &murmur
  build: { context: .., dockerfile: infra/Dockerfile }
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  stop_grace_period: 80s
  # The folder of murmur.yaml and its plugins. It is inside the package, so that they can import it.
  volumes: ['${MURMUR_CONFIG_DIR:-./config}:/app/config:ro']
  environment: &environment
    MURMUR_HOST: 0.0.0.0
    MURMUR_PORT: 7410
    MURMUR_CONFIG: /app/config/murmur.yaml
    DATABASE_URL: postgres://murmur:${POSTGRES_PASSWORD:?choose a password of letters and digits}@postgres/murmur
    KAFKA_BROKERS: kafka:19092
    KAFKA_SASL_MECHANISM: plain
    KAFKA_SASL_USERNAME: murmur
    KAFKA_SASL_PASSWORD: ${KAFKA_SASL_PASSWORD:-${POSTGRES_PASSWORD}}
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_NAMESPACE: default
    OLLAMA_HOST: http://ollama:11434
  depends_on:
    postgres: { condition: service_healthy }
    kafka: { condition: service_healthy }
    temporal: { condition: service_healthy }
  healthcheck:
    test:
      - CMD
      - node
      - --eval
      - fetch('http://127.0.0.1:7410/readyz').then(({ ok }) => process.exit(Number(!ok)))
    interval: 15s
    start_period: 60s

services:
  api:
    <<: *murmur
    command: [serve, api]
    ports: ['127.0.0.1:7410:7410']
    # keys.env has the endpoints' keys. None may stand under `environment`, which would override it.
    env_file: &keys
      - from-shell.env
      - { path: '${MURMUR_CONFIG_DIR:-./config}/keys.env', required: false }
    environment:
      <<: *environment
      MURMUR_TOKEN: ${MURMUR_TOKEN:?choose a token for the API}
      MURMUR_READ_TOKEN:

  worker:
    <<: *murmur
    command: [serve, worker]
    env_file: *keys

  relay:
    <<: *murmur
    command: [serve, relay]

  projector:
    <<: *murmur
    command: [serve, projector]

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: murmur
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ['postgres:/var/lib/postgresql']
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=murmur]
      interval: 5s
      start_period: 60s

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports: ['127.0.0.1:9092:9092']
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,NETWORK://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,NETWORK://kafka:19092
      # On Linux, every user of the host can reach a container's own address, so no listener is open.
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:SASL_PLAINTEXT,NETWORK:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_SASL_MECHANISM_INTER_BROKER_PROTOCOL: PLAIN
      KAFKA_SASL_MECHANISM_CONTROLLER_PROTOCOL: PLAIN
      KAFKA_LISTENER_NAME_HOST_PLAIN_SASL_JAAS_CONFIG: &login >-
        org.apache.kafka.common.security.plain.PlainLoginModule required username="murmur"
        password="${KAFKA_SASL_PASSWORD:-${POSTGRES_PASSWORD}}"
        user_murmur="${KAFKA_SASL_PASSWORD:-${POSTGRES_PASSWORD}}";
      KAFKA_LISTENER_NAME_NETWORK_PLAIN_SASL_JAAS_CONFIG: *login
      KAFKA_LISTENER_NAME_CONTROLLER_PLAIN_SASL_JAAS_CONFIG: *login
      KAFKA_INTER_BROKER_LISTENER_NAME: NETWORK
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ['kafka:/var/lib/kafka/data']
    healthcheck:
      test: [CMD, bash, -c, '</dev/tcp/kafka/19092']
      interval: 10s
      start_period: 60s

  # The dev server is enough here: Temporal holds only ids, and `murmur resume` survives its loss.
  temporal:
    image: temporalio/temporal:1.7.0
    restart: unless-stopped
    command: server start-dev --headless --ip 0.0.0.0 --db-filename /home/temporal/temporal.db
    volumes: ['temporal:/home/temporal']
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 10s
      start_period: 60s

  ollama:
    image: ollama/ollama:0.24.0
    restart: unless-stopped
    environment:
      OLLAMA_NUM_PARALLEL: 4
      OLLAMA_NO_CLOUD: 1
    volumes: ['ollama:/root/.ollama']
    # With the NVIDIA Container Toolkit, add:
    # gpus: all

volumes:
  postgres:
  kafka:
  temporal:
  ollama:
