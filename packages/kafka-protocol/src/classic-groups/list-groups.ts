import { array, errorCode, list, string, struct, throttleTimeMs } from '../codec/schema.js';

export const listGroups = {
  request: struct({ statesFilter: array(string).since(4), typesFilter: array(string).since(5) }),
  response: struct({
    throttleTimeMs: throttleTimeMs.since(1),
    errorCode,
    groups: list({
      groupId: string,
      protocolType: string,
      groupState: string.since(4),
      groupType: string.since(5),
    }),
  }),
};
