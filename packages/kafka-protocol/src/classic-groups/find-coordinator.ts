import {
  array,
  errorCode,
  errorMessage,
  int8,
  int32,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

/** One key through version 3, and a list of keys after. */
export const findCoordinator = {
  request: struct({
    key: string.through(3),
    keyType: int8.since(1),
    coordinatorKeys: array(string).since(4),
  }),
  response: struct({
    throttleTimeMs: throttleTimeMs.since(1),
    errorCode: errorCode.through(3),
    errorMessage: errorMessage.since(1).through(3),
    nodeId: int32.through(3),
    host: string.through(3),
    port: int32.through(3),
    coordinators: list({
      key: string,
      nodeId: int32,
      host: string,
      port: int32,
      errorCode,
      errorMessage,
    }).since(4),
  }),
};
