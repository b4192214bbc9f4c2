import { bool, int8, list, string, struct } from '../codec/schema.js';
import { alterConfigs } from './alter-configs.js';

export const incrementalAlterConfigs = {
  request: struct({
    resources: list({
      resourceType: int8,
      resourceName: string,
      configs: list({ name: string, configOperation: int8, value: string.nullable() }),
    }),
    validateOnly: bool.default(false),
  }),
  response: alterConfigs.response,
};
