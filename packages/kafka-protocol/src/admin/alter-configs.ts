import {
  bool,
  errorCode,
  errorMessage,
  int8,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const alterConfigs = {
  request: struct({
    resources: list({
      resourceType: int8,
      resourceName: string,
      configs: list({ name: string, value: string.nullable() }),
    }),
    validateOnly: bool.default(false),
  }),
  response: struct({
    throttleTimeMs,
    responses: list({ errorCode, errorMessage, resourceType: int8, resourceName: string }),
  }),
};
