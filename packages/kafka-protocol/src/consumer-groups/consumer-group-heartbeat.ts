import {
  array,
  errorCode,
  errorMessage,
  int32,
  list,
  string,
  struct,
  throttleTimeMs,
  uuid,
} from '../codec/schema.js';

const topicPartitions = list({ topicId: uuid, partitions: array(int32) });

/** In both directions, a field at its default has not changed since the last heartbeat. */
export const consumerGroupHeartbeat = {
  request: struct({
    groupId: string,
    memberId: string,
    memberEpoch: int32,
    instanceId: string.nullable(),
    rackId: string.nullable(),
    rebalanceTimeoutMs: int32.default(-1),
    subscribedTopicNames: array(string).nullable(),
    subscribedTopicRegex: string.nullable().since(1),
    serverAssignor: string.nullable(),
    topicPartitions: topicPartitions.nullable(),
  }),
  response: struct({
    throttleTimeMs,
    errorCode,
    errorMessage,
    memberId: string.nullable(),
    memberEpoch: int32,
    heartbeatIntervalMs: int32,
    assignment: struct({ topicPartitions }).nullable(),
  }),
};
