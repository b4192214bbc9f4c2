import { array, bool, errorCode, int8, int16, int32, int64, list, string, struct } from '../codec/schema.js';

export const writeTxnMarkers = {
  request: struct({
    markers: list({
      producerId: int64,
      producerEpoch: int16,
      transactionResult: bool,
      topics: list({ name: string, partitionIndexes: array(int32) }),
      coordinatorEpoch: int32,
      transactionVersion: int8.since(2),
    }),
  }),
  response: struct({
    markers: list({
      producerId: int64,
      topics: list({ name: string, partitions: list({ partitionIndex: int32, errorCode }) }),
    }),
  }),
};
