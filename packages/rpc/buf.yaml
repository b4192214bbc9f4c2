version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
  # A standard fixes the names there.
  ignore: [proto/grpc]
