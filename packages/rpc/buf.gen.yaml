version: v2
clean: true
plugins:
  - local: protoc-gen-ts_proto
    out: src/generated
    opt:
      - outputServices=generic-definitions
      - outputJsonMethods=false
      - exportCommonSymbols=false
      - esModuleInterop=true
      - importSuffix=.js
      - enumsAsLiterals=true
      - annotateFilesWithVersion=false
  - local: [node, descriptor-plugin.js]
    out: src/generated
    strategy: all
