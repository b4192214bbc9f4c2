import { errorCode, errorMessage, int8, list, string, struct, throttleTimeMs } from '../codec/schema.js';

export const describeAcls = {
  request: struct({
    resourceTypeFilter: int8,
    resourceNameFilter: string.nullable(),
    patternTypeFilter: int8.default(3),
    principalFilter: string.nullable(),
    hostFilter: string.nullable(),
    operation: int8,
    permissionType: int8,
  }),
  response: struct({
    throttleTimeMs,
    errorCode,
    errorMessage,
    resources: list({
      resourceType: int8,
      resourceName: string,
      patternType: int8.default(3),
      acls: list({ principal: string, host: string, operation: int8, permissionType: int8 }),
    }),
  }),
};
