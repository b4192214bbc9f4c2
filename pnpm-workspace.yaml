packages:
  - packages/*
  - services/*
  - test
  - test/bench
  - test/chaos
  - test/checker
  - test/fuzz
  - test/hosts
  - test/simulation

# These work without their install scripts.
allowBuilds:
  "@bufbuild/buf": false
  esbuild: false
  koffi: false
  protobufjs: false

# vitest needs it only to trace itself, which is off.
peerDependencyRules:
  allowedVersions:
    vitest>@opentelemetry/api: "1"

catalog:
  "@bokuweb/zstd-wasm": 0.0.27
  "@bufbuild/buf": ^1.76.0
  "@bufbuild/protobuf": ^2.17.0
  "@fontsource-variable/inter": ^5.2.8
  "@grpc/grpc-js": ^1.14.7
  "@grpc/proto-loader": ^0.8.1
  "@grpc/reflection": ^1.0.4
  "@hono/node-server": ^1.19.20
  "@hono/zod-validator": ^0.9.1
  "@node-rs/crc32": ^1.10.8
  # Old on purpose: a copy of the API sees only what a copy of its own minor version, or a later one, has registered.
  "@opentelemetry/api": ~1.4.1
  "@opentelemetry/sdk-trace-node": ^2.12.2
  "@peculiar/x509": ^3.1.0
  "@platformatic/kafka": 2.12.1
  "@tanstack/react-query": ^5.109.0
  "@tanstack/react-virtual": ^3.15.7
  "@types/ms": ^2.1.0
  "@types/react": ^19.3.4
  "@types/react-dom": ^19.3.0
  avsc: ^5.7.9
  axe-core: ^4.14.1
  bytes-iec: ^3.1.1
  birpc: ^4.0.0
  cockatiel: ^3.2.1
  commander: ^14.0.3
  esbuild: ^0.28.2
  etcd3: 1.1.2
  fastest-levenshtein: ^1.0.16
  grpc-health-check: ^2.1.0
  hono: ^4.13.28
  kafkajs: 2.2.4
  koffi: ^3.5.0
  lucide-react: ^1.98.0
  lz4-napi: ^2.10.0
  ms: ^2.1.3
  p-limit: ^7.3.3
  pino: ^10.4.0
  playwright-core: ^1.66.1
  pretty-ms: ^9.3.0
  prom-client: ^15.1.3
  pure-rand: ^8.4.2
  re2js: ^2.12.0
  react: ^19.3.1
  react-dom: ^19.3.1
  reflect-metadata: ^0.2.2
  snappy: ^7.4.4
  tinyqueue: ^3.0.0
  ts-proto: ^2.23.11
  uplot: ^1.6.32
  wouter: ^3.13.0
  zod: ^4.6.7
