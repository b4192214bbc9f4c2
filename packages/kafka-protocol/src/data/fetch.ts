import {
  array,
  clampedInt64,
  errorCode,
  int8,
  int32,
  int64,
  leaderEpoch,
  list,
  records,
  string,
  struct,
  throttleTimeMs,
  uuid,
} from '../codec/schema.js';
import { currentLeader, nodeEndpoints } from './leader-hint.js';

export const fetch = {
  request: struct({
    clusterId: string.nullable().since(12).tag(0),
    replicaId: int32.through(14).default(-1),
    replicaState: struct({ replicaId: int32.default(-1), replicaEpoch: int64.default(-1) })
      .since(15)
      .tag(1),
    maxWaitMs: int32,
    minBytes: int32,
    maxBytes: int32.default(2 ** 31 - 1),
    isolationLevel: int8.default(0),
    sessionId: int32.since(7),
    sessionEpoch: int32.since(7).default(-1),
    topics: list({
      topic: string.through(12),
      topicId: uuid.since(13),
      partitions: list({
        partition: int32,
        currentLeaderEpoch: leaderEpoch.since(9),
        fetchOffset: clampedInt64,
        lastFetchedEpoch: leaderEpoch.since(12),
        logStartOffset: int64.since(5).default(-1),
        partitionMaxBytes: int32,
        replicaDirectoryId: uuid.since(17).tag(0),
        highWatermark: clampedInt64.since(18).tag(1).default(Number.MAX_SAFE_INTEGER),
      }),
    }),
    forgottenTopicsData: list({
      topic: string.through(12),
      topicId: uuid.since(13),
      partitions: array(int32),
    }).since(7),
    rackId: string.since(11),
  }),
  response: struct({
    throttleTimeMs,
    errorCode: errorCode.since(7),
    sessionId: int32.since(7),
    responses: list({
      topic: string.through(12),
      topicId: uuid.since(13),
      partitions: list({
        partitionIndex: int32,
        errorCode,
        highWatermark: int64,
        lastStableOffset: int64.default(-1),
        logStartOffset: int64.since(5).default(-1),
        divergingEpoch: struct({ epoch: leaderEpoch, endOffset: int64.default(-1) })
          .since(12)
          .tag(0),
        currentLeader: currentLeader.since(12).tag(1),
        snapshotId: struct({ endOffset: int64.default(-1), epoch: leaderEpoch })
          .since(12)
          .tag(2),
        abortedTransactions: list({ producerId: int64, firstOffset: int64 }).nullable(),
        preferredReadReplica: int32.since(11).default(-1),
        // Empty when left out, because some clients cannot read null here.
        records: records.nullable().default(Buffer.alloc(0)),
      }),
    }),
    nodeEndpoints: nodeEndpoints.since(16).tag(0),
  }),
};
