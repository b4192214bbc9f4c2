import { errorCode, errorMessage, int8, list, string, struct, throttleTimeMs } from '../codec/schema.js';

const resource = { resourceType: int8, resourceName: string, patternType: int8.default(3) };
const entry = { principal: string, host: string, operation: int8, permissionType: int8 };
const filter = {
  resourceTypeFilter: int8,
  resourceNameFilter: string.nullable(),
  patternTypeFilter: int8.default(3),
  principalFilter: string.nullable(),
  hostFilter: string.nullable(),
  operation: int8,
  permissionType: int8,
};

export const describeAcls = {
  request: struct(filter),
  response: struct({
    throttleTimeMs,
    errorCode,
    errorMessage,
    resources: list({ ...resource, acls: list(entry) }),
  }),
};

export const createAcls = {
  request: struct({ creations: list({ ...resource, ...entry }) }),
  response: struct({ throttleTimeMs, results: list({ errorCode, errorMessage }) }),
};

export const deleteAcls = {
  request: struct({ filters: list(filter) }),
  response: struct({
    throttleTimeMs,
    filterResults: list({
      errorCode,
      errorMessage,
      matchingAcls: list({ errorCode, errorMessage, ...resource, ...entry }),
    }),
  }),
};
