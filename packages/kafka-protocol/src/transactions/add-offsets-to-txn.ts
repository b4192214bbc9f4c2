import { errorCode, int16, int64, string, struct, throttleTimeMs } from '../codec/schema.js';

export const addOffsetsToTxn = {
  request: struct({ transactionalId: string, producerId: int64, producerEpoch: int16, groupId: string }),
  response: struct({ throttleTimeMs, errorCode }),
};
