import {
  clampedInt64,
  errorCode,
  int32,
  leaderEpoch,
  list,
  string,
  struct,
  throttleTimeMs,
  uuid,
} from '../codec/schema.js';

export const offsetCommit = {
  request: struct({
    groupId: string,
    generationIdOrMemberEpoch: int32.default(-1),
    memberId: string.default(''),
    groupInstanceId: string.nullable().since(7),
    retentionTimeMs: clampedInt64.through(4).default(-1),
    topics: list({
      name: string.through(9),
      topicId: uuid.since(10),
      partitions: list({
        partitionIndex: int32,
        committedOffset: clampedInt64,
        committedLeaderEpoch: leaderEpoch.since(6),
        committedMetadata: string.nullable().default(''),
      }),
    }),
  }),
  response: struct({
    throttleTimeMs: throttleTimeMs.since(3),
    topics: list({
      name: string.through(9),
      topicId: uuid.since(10),
      partitions: list({ partitionIndex: int32, errorCode }),
    }),
  }),
};
