import {
  array,
  errorCode,
  errorMessage,
  int32,
  int64,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const describeProducers = {
  request: struct({ topics: list({ name: string, partitionIndexes: array(int32) }) }),
  response: struct({
    throttleTimeMs,
    topics: list({
      name: string,
      partitions: list({
        partitionIndex: int32,
        errorCode,
        errorMessage,
        activeProducers: list({
          producerId: int64,
          producerEpoch: int32,
          lastSequence: int32.default(-1),
          lastTimestamp: int64.default(-1),
          coordinatorEpoch: int32,
          currentTxnStartOffset: int64.default(-1),
        }).default([]),
      }),
    }),
  }),
};
