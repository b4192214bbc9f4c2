import {
  clampedInt64,
  errorCode,
  int16,
  int32,
  int64,
  leaderEpoch,
  list,
  string,
  struct,
  throttleTimeMs,
  uuid,
} from '../codec/schema.js';

export const txnOffsetCommit = {
  request: struct({
    transactionalId: string,
    groupId: string,
    producerId: int64,
    producerEpoch: int16,
    generationIdOrMemberEpoch: int32.since(3).default(-1),
    memberId: string.since(3),
    groupInstanceId: string.nullable().since(3),
    topics: list({
      name: string.through(5),
      topicId: uuid.since(6),
      partitions: list({
        partitionIndex: int32,
        committedOffset: clampedInt64,
        committedLeaderEpoch: leaderEpoch.since(2),
        committedMetadata: string.nullable().default(''),
      }),
    }),
  }),
  response: struct({
    throttleTimeMs,
    topics: list({
      name: string.through(5),
      topicId: uuid.since(6),
      partitions: list({ partitionIndex: int32, errorCode }),
    }),
  }),
};
