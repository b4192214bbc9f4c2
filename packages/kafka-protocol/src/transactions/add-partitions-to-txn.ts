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

/** Versions from 4 have another shape, and only Kafka's brokers send them. */
export const addPartitionsToTxn = {
  request: struct({
    transactionalId: string,
    producerId: int64,
    producerEpoch: int16,
    topics: list({ name: string, partitions: array(int32) }),
  }),
  response: struct({
    throttleTimeMs,
    topics: list({ name: string, partitions: list({ partitionIndex: int32, errorCode }) }),
  }),
};
