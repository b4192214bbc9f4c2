import {
  array,
  clampedInt64,
  errorCode,
  int64,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const listTransactions = {
  request: struct({
    stateFilters: array(string).default([]),
    producerIdFilters: array(clampedInt64).default([]),
    durationFilter: clampedInt64.since(1).default(-1),
    transactionalIdPattern: string.nullable().since(2),
  }),
  response: struct({
    throttleTimeMs,
    errorCode,
    unknownStateFilters: array(string).default([]),
    transactionStates: list({ transactionalId: string, producerId: int64, transactionState: string }).default(
      [],
    ),
  }),
};
