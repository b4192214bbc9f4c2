import {
  array,
  bool,
  errorCode,
  errorMessage,
  int8,
  int16,
  int32,
  list,
  string,
  struct,
  throttleTimeMs,
  uuid,
} from '../codec/schema.js';

export const createTopics = {
  request: struct({
    topics: list({
      name: string,
      numPartitions: int32,
      replicationFactor: int16,
      assignments: list({ partitionIndex: int32, brokerIds: array(int32) }).default([]),
      configs: list({ name: string, value: string.nullable() }).default([]),
    }),
    timeoutMs: int32.default(60_000),
    validateOnly: bool.default(false),
  }),
  response: struct({
    throttleTimeMs,
    topics: list({
      name: string,
      topicId: uuid.since(7),
      errorCode,
      errorMessage,
      topicConfigErrorCode: errorCode.since(5).tag(0),
      numPartitions: int32.since(5).default(-1),
      replicationFactor: int16.since(5).default(-1),
      configs: list({
        name: string,
        value: string.nullable(),
        readOnly: bool,
        configSource: int8.default(-1),
        isSensitive: bool,
      })
        .nullableSince(5)
        .since(5),
    }),
  }),
};
