import { array, bytes, errorCode, errorMessage, int64, string, struct } from '../codec/schema.js';

/** After version 0 the mechanism's messages follow bare, each behind its size. After 1 they go in SaslAuthenticate. */
export const saslHandshake = {
  request: struct({ mechanism: string }),
  response: struct({ errorCode, mechanisms: array(string) }),
};

export const saslAuthenticate = {
  request: struct({ authBytes: bytes }),
  response: struct({ errorCode, errorMessage, authBytes: bytes, sessionLifetimeMs: int64.since(1) }),
};
