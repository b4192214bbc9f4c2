import { bool, errorCode, int16, int64, string, struct, throttleTimeMs } from '../codec/schema.js';

export const endTxn = {
  request: struct({ transactionalId: string, producerId: int64, producerEpoch: int16, committed: bool }),
  response: struct({
    throttleTimeMs,
    errorCode,
    producerId: int64.since(5).default(-1),
    producerEpoch: int16.since(5).default(-1),
  }),
};
