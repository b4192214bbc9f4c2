import {
  array,
  bool,
  errorCode,
  errorMessage,
  int32,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const createPartitions = {
  request: struct({
    topics: list({ name: string, count: int32, assignments: list({ brokerIds: array(int32) }).nullable() }),
    timeoutMs: int32,
    validateOnly: bool.default(false),
  }),
  response: struct({ throttleTimeMs, results: list({ name: string, errorCode, errorMessage }) }),
};
