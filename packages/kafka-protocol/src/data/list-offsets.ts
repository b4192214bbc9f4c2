import {
  clampedInt64,
  errorCode,
  int8,
  int32,
  int64,
  leaderEpoch,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const listOffsets = {
  request: struct({
    replicaId: int32,
    isolationLevel: int8.since(2),
    topics: list({
      name: string,
      partitions: list({
        partitionIndex: int32,
        currentLeaderEpoch: leaderEpoch.since(4),
        timestamp: clampedInt64,
      }),
    }),
    timeoutMs: int32.since(10),
  }),
  response: struct({
    throttleTimeMs: throttleTimeMs.since(2),
    topics: list({
      name: string,
      partitions: list({
        partitionIndex: int32,
        errorCode,
        timestamp: clampedInt64.default(-1),
        offset: int64.default(-1),
        leaderEpoch: leaderEpoch.since(4),
      }),
    }),
  }),
};
