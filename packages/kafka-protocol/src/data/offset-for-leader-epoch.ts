import {
  errorCode,
  int32,
  int64,
  leaderEpoch,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const offsetForLeaderEpoch = {
  request: struct({
    replicaId: int32.since(3).default(-2),
    topics: list({
      topic: string,
      partitions: list({ partition: int32, currentLeaderEpoch: leaderEpoch, leaderEpoch: int32 }),
    }),
  }),
  response: struct({
    throttleTimeMs,
    topics: list({
      topic: string,
      partitions: list({ errorCode, partition: int32, leaderEpoch, endOffset: int64.default(-1) }),
    }),
  }),
};
