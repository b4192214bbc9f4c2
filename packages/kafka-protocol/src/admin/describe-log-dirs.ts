import {
  array,
  bool,
  clampedInt64,
  errorCode,
  int32,
  int64,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const describeLogDirs = {
  request: struct({ topics: list({ topic: string, partitions: array(int32) }).nullable() }),
  response: struct({
    throttleTimeMs,
    errorCode: errorCode.since(3),
    results: list({
      errorCode,
      logDir: string,
      topics: list({
        name: string,
        partitions: list({
          partitionIndex: int32,
          partitionSize: int64,
          offsetLag: int64,
          isFutureKey: bool,
        }),
      }),
      totalBytes: clampedInt64.since(4).default(-1),
      usableBytes: clampedInt64.since(4).default(-1),
      isCordoned: bool.since(5),
    }),
  }),
};
