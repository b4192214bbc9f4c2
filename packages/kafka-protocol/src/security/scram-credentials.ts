import {
  bytes,
  errorCode,
  errorMessage,
  int8,
  int32,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const describeUserScramCredentials = {
  request: struct({ users: list({ name: string }).nullable() }),
  response: struct({
    throttleTimeMs,
    errorCode,
    errorMessage,
    results: list({
      user: string,
      errorCode,
      errorMessage,
      credentialInfos: list({ mechanism: int8, iterations: int32 }),
    }),
  }),
};

export const alterUserScramCredentials = {
  request: struct({
    deletions: list({ name: string, mechanism: int8 }),
    upsertions: list({
      name: string,
      mechanism: int8,
      iterations: int32,
      salt: bytes,
      saltedPassword: bytes,
    }),
  }),
  response: struct({ throttleTimeMs, results: list({ user: string, errorCode, errorMessage }) }),
};
