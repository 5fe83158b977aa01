# Meterline on one machine, a service for each role. See docs/deploying.md.
x-meterline: &meterline
  build: { context: ., dockerfile: infra/Dockerfile }
  environment:
    DATABASE_URL: postgres://postgres:${POSTGRES_PASSWORD:?choose a password of letters and digits}@timescaledb:5432/meterline
    KAFKA_BROKERS: kafka:19092
    SCHEMA_REGISTRY_URL: http://registry:8080/apis/ccompat/v6
    CLICKHOUSE_URL: ${CLICKHOUSE_URL:-}
    METERLINE_API_KEY: ${METERLINE_API_KEY:?choose an admin key}
    METERLINE_ENV: ${METERLINE_ENV:-live}
    METERLINE_DEDUP_WINDOW_DAYS: ${METERLINE_DEDUP_WINDOW_DAYS:-}
    METERLINE_RETENTION: ${METERLINE_RETENTION:-}
    METERLINE_ARCHIVE_URL: ${METERLINE_ARCHIVE_URL:-}
    AWS_REGION: ${AWS_REGION:-}
    AWS_ENDPOINT_URL_S3: ${AWS_ENDPOINT_URL_S3:-}
    AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:-}
    AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:-}
    STRIPE_SECRET_KEY: ${STRIPE_SECRET_KEY:-}
    STRIPE_WEBHOOK_SECRET: ${STRIPE_WEBHOOK_SECRET:-}
    STRIPE_API_URL: ${STRIPE_API_URL:-}
  depends_on:
    kafka: { condition: service_started }
    registry: { condition: service_started }
    timescaledb: { condition: service_healthy }
  healthcheck:
    test: [CMD, node, --eval, "fetch('http://127.0.0.1:8080/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 15s
    start_period: 60s
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped
  # A role takes up to 25 seconds to finish the work in hand.
  stop_grace_period: 30s

services:
  api:
    <<: *meterline
    command: [serve, --roles, api, --host, 0.0.0.0, --port, "8080"]
    ports: ["127.0.0.1:8080:8080"]
  ingest:
    <<: *meterline
    command: [serve, --roles, ingest, --host, 0.0.0.0, --port, "8080"]
  rater:
    <<: *meterline
    command: [serve, --roles, rater, --host, 0.0.0.0, --port, "8080"]
  event-sink:
    <<: *meterline
    command: [serve, --roles, event-sink, --host, 0.0.0.0, --port, "8080"]
  fact-sink:
    <<: *meterline
    command: [serve, --roles, fact-sink, --host, 0.0.0.0, --port, "8080"]
  invoicer:
    <<: *meterline
    command: [serve, --roles, invoicer, --host, 0.0.0.0, --port, "8080"]
  replay:
    <<: *meterline
    command: [serve, --roles, replay, --host, 0.0.0.0, --port, "8080"]

  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: "0"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 0@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: OUTSIDE://:9092,CONTROLLER://:9093,INSIDE://:19092
      KAFKA_ADVERTISED_LISTENERS: OUTSIDE://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,INSIDE:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      # With no replica, only the disk keeps an acknowledged record through a power cut.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: "1"
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    restart: unless-stopped

  # Its schemas are kept in Postgres: a registry that forgot its ids would leave the topics unreadable.
  registry:
    image: apicurio/apicurio-registry-sql:2.3.1.Final
    environment:
      REGISTRY_DATASOURCE_URL: jdbc:postgresql://timescaledb:5432/postgres
      REGISTRY_DATASOURCE_USERNAME: postgres
      REGISTRY_DATASOURCE_PASSWORD: ${POSTGRES_PASSWORD}
    ports: ["127.0.0.1:8081:8080"]
    depends_on:
      timescaledb: { condition: service_healthy }
    restart: unless-stopped

  timescaledb:
    image: timescale/timescaledb:2.19.3-pg17
    command: [postgres, -c, max_connections=200, -c, max_wal_size=8GB]
    environment:
      POSTGRES_DB: meterline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      TIMESCALEDB_TELEMETRY: "off"
    healthcheck:
      # By TCP, because the temporary server of the first start listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 3s
      start_period: 60s
    shm_size: 1gb
    volumes: ["timescaledb:/var/lib/postgresql/data"]
    restart: unless-stopped

  # With CLICKHOUSE_URL and `--profile clickhouse`. See docs/clickhouse.md.
  clickhouse:
    profiles: [clickhouse]
    image: clickhouse/clickhouse-server:26.7
    environment:
      CLICKHOUSE_USER: meterline
      CLICKHOUSE_PASSWORD: ${POSTGRES_PASSWORD}
    ulimits:
      nofile: 262144
    volumes: ["clickhouse:/var/lib/clickhouse"]
    restart: unless-stopped

volumes:
  clickhouse:
  kafka:
  timescaledb:
