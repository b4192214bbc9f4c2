import {
  bool,
  errorCode,
  errorMessage,
  float64,
  int8,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

/** A null name stands for the default. */
const entity = list({ entityType: string, entityName: string.nullable() });

export const describeClientQuotas = {
  request: struct({
    components: list({ entityType: string, matchType: int8, match: string.nullable() }),
    strict: bool.default(false),
  }),
  response: struct({
    throttleTimeMs,
    errorCode,
    errorMessage,
    entries: list({ entity, values: list({ key: string, value: float64 }) }).nullable(),
  }),
};

export const alterClientQuotas = {
  request: struct({
    entries: list({ entity, ops: list({ key: string, value: float64, remove: bool.default(false) }) }),
    validateOnly: bool.default(false),
  }),
  response: struct({ throttleTimeMs, entries: list({ errorCode, errorMessage, entity }) }),
};
