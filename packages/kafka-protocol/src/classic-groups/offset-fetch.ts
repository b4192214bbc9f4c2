import {
  array,
  bool,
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

const partitions = list({
  partitionIndex: int32,
  committedOffset: clampedInt64,
  committedLeaderEpoch: leaderEpoch.since(5),
  metadata: string.nullable().default(''),
  errorCode,
});

/** One group through version 7, and a list of groups after. Null topics ask for all that a group has. */
export const offsetFetch = {
  request: struct({
    groupId: string.through(7),
    topics: list({ name: string, partitionIndexes: array(int32) })
      .through(7)
      .nullableSince(2),
    groups: list({
      groupId: string,
      memberId: string.nullable().since(9),
      memberEpoch: int32.since(9).default(-1),
      topics: list({
        name: string.through(9),
        topicId: uuid.since(10),
        partitionIndexes: array(int32),
      }).nullable(),
    }).since(8),
    requireStable: bool.since(7),
  }),
  response: struct({
    throttleTimeMs: throttleTimeMs.since(3),
    topics: list({ name: string, partitions }).through(7),
    errorCode: errorCode.since(2).through(7),
    groups: list({
      groupId: string,
      topics: list({ name: string.through(9), topicId: uuid.since(10), partitions }),
      errorCode,
    }).since(8),
  }),
};
