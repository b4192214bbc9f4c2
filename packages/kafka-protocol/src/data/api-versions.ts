import {
  bool,
  errorCode,
  int16,
  int32,
  int64,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const apiVersions = {
  request: struct({
    clientSoftwareName: string.since(3),
    clientSoftwareVersion: string.since(3),
    clusterId: string.nullable().since(5),
    nodeId: int32.since(5).default(-1),
  }),
  response: struct({
    errorCode,
    apiKeys: list({ apiKey: int16, minVersion: int16, maxVersion: int16 }),
    throttleTimeMs: throttleTimeMs.since(1),
    supportedFeatures: list({ name: string, minVersion: int16, maxVersion: int16 }).since(3).tag(0),
    finalizedFeaturesEpoch: int64.since(3).tag(1).default(-1),
    finalizedFeatures: list({ name: string, maxVersionLevel: int16, minVersionLevel: int16 }).since(3).tag(2),
    zkMigrationReady: bool.since(3).tag(3),
  }),
};
