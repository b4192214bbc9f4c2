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

catalog:
  "@bokuweb/zstd-wasm": 0.0.27
  "@bufbuild/buf": ^1.76.0
  "@bufbuild/protobuf": ^2.17.0
  "@grpc/grpc-js": ^1.14.7
  "@grpc/proto-loader": ^0.8.1
  "@grpc/reflection": ^1.0.4
  "@node-rs/crc32": ^1.10.8
  "@peculiar/x509": ^3.1.0
  "@platformatic/kafka": 2.12.1
  "@types/ms": ^2.1.0
  avsc: ^5.7.9
  bytes-iec: ^3.1.1
  birpc: ^4.0.0
  cockatiel: ^3.2.1
  commander: ^14.0.3
  etcd3: 1.1.2
  fastest-levenshtein: ^1.0.16
  grpc-health-check: ^2.1.0
  kafkajs: 2.2.4
  koffi: ^3.5.0
  lz4-napi: ^2.10.0
  ms: ^2.1.3
  p-limit: ^7.3.3
  pino: ^10.4.0
  pretty-ms: ^9.3.0
  pure-rand: ^8.4.2
  re2js: ^2.12.0
  reflect-metadata: ^0.2.2
  snappy: ^7.4.4
  tinyqueue: ^3.0.0
  ts-proto: ^2.23.11
