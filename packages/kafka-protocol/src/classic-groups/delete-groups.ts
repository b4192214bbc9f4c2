import { array, errorCode, errorMessage, list, string, struct, throttleTimeMs } from '../codec/schema.js';

export const deleteGroups = {
  request: struct({ groupsNames: array(string) }),
  response: struct({
    throttleTimeMs,
    results: list({ groupId: string, errorCode, errorMessage: errorMessage.since(3) }),
  }),
};
