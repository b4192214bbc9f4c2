version: v2
clean: true
plugins:
  - local: protoc-gen-ts_proto
    out: generated
    opt:
      - outputJsonMethods=false
      - outputPartialMethods=false
      - exportCommonSymbols=false
      - annotateFilesWithVersion=false
