import {
  array,
  errorCode,
  int16,
  int32,
  int64,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const describeTransactions = {
  request: struct({ transactionalIds: array(string) }),
  response: struct({
    throttleTimeMs,
    transactionStates: list({
      errorCode,
      transactionalId: string,
      transactionState: string.default(''),
      transactionTimeoutMs: int32.default(0),
      transactionStartTimeMs: int64.default(0),
      producerId: int64.default(0),
      producerEpoch: int16.default(0),
      topics: list({ topic: string, partitions: array(int32) }).default([]),
    }),
  }),
};
