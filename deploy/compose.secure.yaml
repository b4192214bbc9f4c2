# npx tailrace security init secrets --compose
# docker compose --env-file secrets/compose.env -f deploy/compose.yaml -f deploy/compose.secure.yaml up --build --wait
#
# Adds TLS to every port, users, and mutual TLS to etcd. No container is given an authority's key.

x-mount: &mount
  type: bind
  read_only: true
  bind: { create_host_path: false }

# Folders are mounted, and not files, so that containers see a certificate that has been replaced.
x-service-files: &service-files
  <<: *mount
  source: ${SECURITY_DIR:?run "tailrace security init DIR --compose", and give --env-file DIR/compose.env}/service
  target: /run/tailrace/service

x-tls: &tls
  TAILRACE_INSECURE: "false"
  TAILRACE_SERVICE_NAME: ${SERVICE_NAME}
  TAILRACE_TLS_CA: /run/tailrace/service/ca.crt
  TAILRACE_TLS_CERT: /run/tailrace/service/service.crt
  TAILRACE_TLS_KEY: /run/tailrace/service/service.key

x-controller: &controller
  environment:
    <<: *tls
    TAILRACE_FIRST_USER: ${FIRST_USER}
    TAILRACE_FIRST_PASSWORD_FILE: /run/tailrace/controller/first.password
    TAILRACE_ETCD: https://etcd:2379
    TAILRACE_ETCD_CA: /run/tailrace/controller/etcd-ca.crt
    TAILRACE_ETCD_CERT: /run/tailrace/controller/etcd-client.crt
    TAILRACE_ETCD_KEY: /run/tailrace/controller/etcd-client.key
  volumes:
    - *service-files
    - <<: *mount
      source: ${SECURITY_DIR}/controller
      target: /run/tailrace/controller

x-broker: &broker
  environment: *tls
  volumes: [*service-files]

services:
  etcd:
    # This replaces the other file's command.
    command:
      - /usr/local/bin/etcd
      - --data-dir=/var/lib/etcd
      - --listen-client-urls=https://0.0.0.0:2379
      - --advertise-client-urls=https://etcd:2379
      - --auto-compaction-mode=periodic
      - --auto-compaction-retention=1h
      - --cert-file=/run/tailrace/etcd/etcd.crt
      - --key-file=/run/tailrace/etcd/etcd.key
      - --trusted-ca-file=/run/tailrace/etcd/ca.crt
      - --client-cert-auth
    # For the health check.
    environment:
      ETCDCTL_ENDPOINTS: https://127.0.0.1:2379
      ETCDCTL_CACERT: /run/tailrace/etcd/ca.crt
      ETCDCTL_CERT: /run/tailrace/etcd/etcd.crt
      ETCDCTL_KEY: /run/tailrace/etcd/etcd.key
    volumes:
      - <<: *mount
        source: ${SECURITY_DIR}/etcd
        target: /run/tailrace/etcd

  controller-1: *controller
  controller-2: *controller
  broker-1: *broker
  broker-2: *broker
  broker-3: *broker

  # Its certificate is only for browsers, and gives no right in the cluster.
  console:
    environment:
      TAILRACE_INSECURE: "false"
      TAILRACE_TLS_CA: /run/tailrace/console/ca.crt
      TAILRACE_TLS_CERT: /run/tailrace/console/console.crt
      TAILRACE_TLS_KEY: /run/tailrace/console/console.key
    volumes:
      - <<: *mount
        source: ${SECURITY_DIR}/console
        target: /run/tailrace/console
