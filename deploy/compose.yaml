# docker compose -f deploy/compose.yaml up --build --wait
#
# From the host, use 127.0.0.1:9092. From a container on the network tailrace_default, use broker-1:9092.
# The console is at http://127.0.0.1:9080.
# Nobody signs in, so ports are published on loopback only. compose.secure.yaml adds TLS and users.
name: tailrace

x-service: &service
  restart: unless-stopped
  # A broker hands over its partitions and writes a checkpoint before it exits.
  stop_grace_period: 1m
  logging:
    driver: local

x-tailrace: &tailrace
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  # Process 1 ignores signals that it has no handler for, as Node has none early in its start.
  init: true
  read_only: true
  cap_drop: [ALL]

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 3
  start_period: 1m

# Not published: Prometheus scrapes from the network tailrace_default. See monitoring/prometheus.yaml.
x-metrics: &metrics
  TAILRACE_METRICS_HOST: 0.0.0.0
  TAILRACE_METRICS_PORT: 9290

x-controller: &controller
  <<: *tailrace
  command: [controller]
  healthcheck:
    <<: *health
    test: [CMD, tailrace, health, controller]
  depends_on:
    etcd: { condition: service_healthy }

x-controller-environment: &controller-environment
  <<: *metrics
  TAILRACE_ETCD: http://etcd:2379
  TAILRACE_HOST: 0.0.0.0
  TAILRACE_INSECURE: "true"

x-broker: &broker
  <<: *tailrace
  command: [broker]
  healthcheck:
    <<: *health
    test: [CMD, tailrace, health, broker]
  depends_on:
    controller-1: { condition: service_healthy }
    controller-2: { condition: service_healthy }

x-broker-environment: &broker-environment
  <<: *metrics
  TAILRACE_CONTROLLERS: controller-1:9190,controller-2:9190
  TAILRACE_DATA: /var/lib/tailrace
  TAILRACE_HOST: 0.0.0.0
  TAILRACE_INSECURE: "true"
  # Each shard has a port, so the count cannot follow the machine's cores: it must match the ranges under "ports".
  TAILRACE_SHARDS: 2
  TAILRACE_EXTERNAL_PORT: 19092
  TAILRACE_EXTERNAL_ADMIN: 127.0.0.1:9190,127.0.0.1:9191

services:
  etcd:
    <<: *service
    # This image has no entrypoint and no shell.
    image: gcr.io/etcd-development/etcd:v3.6.14
    command:
      - /usr/local/bin/etcd
      - --data-dir=/var/lib/etcd
      - --listen-client-urls=http://0.0.0.0:2379
      - --advertise-client-urls=http://etcd:2379
      # Unless told to, etcd keeps every old revision until it is full.
      - --auto-compaction-mode=periodic
      - --auto-compaction-retention=1h
    healthcheck:
      <<: *health
      test: [CMD, /usr/local/bin/etcdctl, endpoint, health]
    volumes: [etcd:/var/lib/etcd]

  controller-1:
    <<: *controller
    environment:
      <<: *controller-environment
      TAILRACE_ADVERTISE: controller-1
    ports: ["127.0.0.1:9190:9190"]

  controller-2:
    <<: *controller
    environment:
      <<: *controller-environment
      TAILRACE_ADVERTISE: controller-2
    ports: ["127.0.0.1:9191:9190"]

  broker-1:
    <<: *broker
    environment:
      <<: *broker-environment
      TAILRACE_ID: 1
      TAILRACE_ADVERTISE: broker-1
      TAILRACE_EXTERNAL_ADVERTISE: 127.0.0.1:9092
    ports: ["127.0.0.1:9092-9093:19092-19093"]
    volumes: [broker-1:/var/lib/tailrace]

  broker-2:
    <<: *broker
    environment:
      <<: *broker-environment
      TAILRACE_ID: 2
      TAILRACE_ADVERTISE: broker-2
      TAILRACE_EXTERNAL_ADVERTISE: 127.0.0.1:9094
    ports: ["127.0.0.1:9094-9095:19092-19093"]
    volumes: [broker-2:/var/lib/tailrace]

  broker-3:
    <<: *broker
    environment:
      <<: *broker-environment
      TAILRACE_ID: 3
      TAILRACE_ADVERTISE: broker-3
      TAILRACE_EXTERNAL_ADVERTISE: 127.0.0.1:9096
    ports: ["127.0.0.1:9096-9097:19092-19093"]
    volumes: [broker-3:/var/lib/tailrace]

  console:
    <<: *tailrace
    command: [console]
    environment:
      TAILRACE_BROKERS: broker-1:9092,broker-2:9092,broker-3:9092
      TAILRACE_HOST: 0.0.0.0
      TAILRACE_INSECURE: "true"
    healthcheck:
      <<: *health
      test: [CMD, tailrace, health, console]
    ports: ["127.0.0.1:9080:9080"]

volumes:
  etcd:
  broker-1:
  broker-2:
  broker-3:
