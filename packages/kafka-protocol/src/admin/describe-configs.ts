import {
  array,
  bool,
  errorCode,
  errorMessage,
  int8,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const describeConfigs = {
  request: struct({
    resources: list({
      resourceType: int8,
      resourceName: string,
      configurationKeys: array(string).nullable(),
    }),
    includeSynonyms: bool.default(false),
    includeDocumentation: bool.since(3),
  }),
  response: struct({
    throttleTimeMs,
    results: list({
      errorCode,
      errorMessage,
      resourceType: int8,
      resourceName: string,
      configs: list({
        name: string,
        value: string.nullable(),
        readOnly: bool,
        configSource: int8.default(-1),
        isSensitive: bool,
        synonyms: list({ name: string, value: string.nullable(), source: int8 }),
        configType: int8.since(3),
        documentation: string.nullable().since(3),
      }),
    }),
  }),
};
