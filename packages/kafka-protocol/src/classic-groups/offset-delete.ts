import { errorCode, int32, list, string, struct, throttleTimeMs } from '../codec/schema.js';

export const offsetDelete = {
  request: struct({
    groupId: string,
    topics: list({ name: string, partitions: list({ partitionIndex: int32 }) }),
  }),
  response: struct({
    errorCode,
    throttleTimeMs,
    topics: list({ name: string, partitions: list({ partitionIndex: int32, errorCode }) }),
  }),
};
