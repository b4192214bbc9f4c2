import { bytes, errorCode, int32, list, string, struct, throttleTimeMs } from '../codec/schema.js';

export const syncGroup = {
  request: struct({
    groupId: string,
    generationId: int32,
    memberId: string,
    groupInstanceId: string.nullable().since(3),
    protocolType: string.nullable().since(5),
    protocolName: string.nullable().since(5),
    assignments: list({ memberId: string, assignment: bytes }),
  }),
  response: struct({
    throttleTimeMs: throttleTimeMs.since(1),
    errorCode,
    protocolType: string.nullable().since(5),
    protocolName: string.nullable().since(5),
    assignment: bytes,
  }),
};
