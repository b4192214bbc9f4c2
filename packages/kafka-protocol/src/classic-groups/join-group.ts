import { bool, bytes, errorCode, int32, list, string, struct, throttleTimeMs } from '../codec/schema.js';

export const joinGroup = {
  request: struct({
    groupId: string,
    sessionTimeoutMs: int32,
    rebalanceTimeoutMs: int32.since(1).default(-1),
    memberId: string,
    groupInstanceId: string.nullable().since(5),
    protocolType: string,
    protocols: list({ name: string, metadata: bytes }),
    reason: string.nullable().since(8),
  }),
  response: struct({
    throttleTimeMs: throttleTimeMs.since(2),
    errorCode,
    generationId: int32.default(-1),
    protocolType: string.nullable().since(7),
    protocolName: string.nullableSince(7),
    leader: string,
    skipAssignment: bool.since(9),
    memberId: string,
    members: list({ memberId: string, groupInstanceId: string.nullable().since(5), metadata: bytes }),
  }),
};
