import {
  authorizedOperations,
  bool,
  errorCode,
  errorMessage,
  int8,
  int32,
  list,
  string,
  struct,
  throttleTimeMs,
} from '../codec/schema.js';

export const describeCluster = {
  request: struct({
    includeClusterAuthorizedOperations: bool.default(false),
    endpointType: int8.since(1).default(1),
    includeFencedBrokers: bool.since(2),
  }),
  response: struct({
    throttleTimeMs,
    errorCode,
    errorMessage,
    endpointType: int8.since(1).default(1),
    clusterId: string,
    controllerId: int32.default(-1),
    brokers: list({
      brokerId: int32,
      host: string,
      port: int32,
      rack: string.nullable(),
      isFenced: bool.since(2),
    }),
    clusterAuthorizedOperations: authorizedOperations,
  }),
};
