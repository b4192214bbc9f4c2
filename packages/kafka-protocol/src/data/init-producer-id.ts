import { errorCode, int16, int32, int64, string, struct, throttleTimeMs } from '../codec/schema.js';

export const initProducerId = {
  request: struct({
    transactionalId: string.nullable(),
    transactionTimeoutMs: int32,
    producerId: int64.since(3).default(-1),
    producerEpoch: int16.since(3).default(-1),
  }),
  response: struct({ throttleTimeMs, errorCode, producerId: int64.default(-1), producerEpoch: int16 }),
};
