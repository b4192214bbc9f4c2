import { errorCode, list, string, struct, throttleTimeMs } from '../codec/schema.js';

export const leaveGroup = {
  request: struct({
    groupId: string,
    memberId: string.through(2),
    members: list({
      memberId: string,
      groupInstanceId: string.nullable(),
      reason: string.nullable().since(5),
    }).since(3),
  }),
  response: struct({
    throttleTimeMs: throttleTimeMs.since(1),
    errorCode,
    members: list({ memberId: string, groupInstanceId: string.nullable(), errorCode }).since(3),
  }),
};
