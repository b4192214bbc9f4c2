import { errorCode, int32, string, struct, throttleTimeMs } from '../codec/schema.js';

export const heartbeat = {
  request: struct({
    groupId: string,
    generationId: int32,
    memberId: string,
    groupInstanceId: string.nullable().since(3),
  }),
  response: struct({ throttleTimeMs: throttleTimeMs.since(1), errorCode }),
};
