import {
  array,
  errorCode,
  errorMessage,
  int32,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const listPartitionReassignments = {
  request: struct({
    timeoutMs: int32.default(60_000),
    topics: list({ name: string, partitionIndexes: array(int32) }).nullable(),
  }),
  response: struct({
    throttleTimeMs,
    errorCode,
    errorMessage,
    topics: list({
      name: string,
      partitions: list({
        partitionIndex: int32,
        replicas: array(int32),
        addingReplicas: array(int32),
        removingReplicas: array(int32),
      }),
    }),
  }),
};
