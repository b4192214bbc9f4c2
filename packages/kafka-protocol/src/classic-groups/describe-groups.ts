import {
  array,
  authorizedOperations,
  bool,
  bytes,
  errorCode,
  errorMessage,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const describeGroups = {
  request: struct({ groups: array(string), includeAuthorizedOperations: bool.since(3) }),
  response: struct({
    throttleTimeMs: throttleTimeMs.since(1),
    groups: list({
      errorCode,
      errorMessage: errorMessage.since(6),
      groupId: string,
      groupState: string,
      protocolType: string,
      protocolData: string,
      members: list({
        memberId: string,
        groupInstanceId: string.nullable().since(4),
        clientId: string,
        clientHost: string,
        memberMetadata: bytes,
        memberAssignment: bytes,
      }),
      authorizedOperations: authorizedOperations.since(3),
    }),
  }),
};
