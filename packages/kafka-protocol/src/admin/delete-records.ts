import {
  clampedInt64,
  errorCode,
  int32,
  int64,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const deleteRecords = {
  request: struct({
    topics: list({ name: string, partitions: list({ partitionIndex: int32, offset: clampedInt64 }) }),
    timeoutMs: int32,
  }),
  response: struct({
    throttleTimeMs,
    topics: list({
      name: string,
      partitions: list({ partitionIndex: int32, lowWatermark: int64, errorCode }),
    }),
  }),
};
