import {
  array,
  authorizedOperations,
  bool,
  errorCode,
  int32,
  leaderEpoch,
  list,
  string,
  struct,
  throttleTimeMs,
  uuid,
} from '../codec/schema.js';

export const metadata = {
  request: struct({
    // Null asks for every topic. In version 0, an empty list does.
    topics: list({ topicId: uuid.since(10), name: string.nullableSince(10) }).nullableSince(1),
    allowAutoTopicCreation: bool.since(4).default(true),
    includeClusterAuthorizedOperations: bool.since(8).through(10),
    includeTopicAuthorizedOperations: bool.since(8),
  }),
  response: struct({
    throttleTimeMs: throttleTimeMs.since(3),
    brokers: list({ nodeId: int32, host: string, port: int32, rack: string.nullable().since(1) }),
    clusterId: string.nullable().since(2),
    controllerId: int32.since(1).default(-1),
    topics: list({
      errorCode,
      name: string.nullableSince(12),
      topicId: uuid.since(10),
      isInternal: bool.since(1),
      partitions: list({
        errorCode,
        partitionIndex: int32,
        leaderId: int32,
        leaderEpoch: leaderEpoch.since(7),
        replicaNodes: array(int32),
        isrNodes: array(int32),
        offlineReplicas: array(int32).since(5),
      }),
      topicAuthorizedOperations: authorizedOperations.since(8),
    }),
    clusterAuthorizedOperations: authorizedOperations.since(8).through(10),
    errorCode: errorCode.since(13),
  }),
};
