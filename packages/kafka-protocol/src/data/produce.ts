import {
  errorCode,
  errorMessage,
  int16,
  int32,
  int64,
  list,
  records,
  string,
  struct,
  throttleTimeMs,
  uuid,
} from '../codec/schema.js';
import { currentLeader, nodeEndpoints } from './leader-hint.js';

export const produce = {
  request: struct({
    transactionalId: string.nullable(),
    acks: int16,
    timeoutMs: int32,
    topicData: list({
      name: string.through(12),
      topicId: uuid.since(13),
      partitionData: list({ index: int32, records: records.nullableSince(0) }),
    }),
  }),
  response: struct({
    responses: list({
      name: string.through(12),
      topicId: uuid.since(13),
      partitionResponses: list({
        index: int32,
        errorCode,
        baseOffset: int64,
        logAppendTimeMs: int64.default(-1),
        logStartOffset: int64.since(5).default(-1),
        recordErrors: list({ batchIndex: int32, batchIndexErrorMessage: errorMessage }).since(8),
        errorMessage: errorMessage.since(8),
        currentLeader: currentLeader.since(10).tag(0),
      }),
    }),
    throttleTimeMs,
    nodeEndpoints: nodeEndpoints.since(10).tag(0),
  }),
};
