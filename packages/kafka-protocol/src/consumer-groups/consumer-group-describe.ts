import {
  array,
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
  uuid,
} from '../codec/schema.js';

const assignment = struct({
  topicPartitions: list({ topicId: uuid, topicName: string, partitions: array(int32) }),
});

export const consumerGroupDescribe = {
  request: struct({ groupIds: array(string), includeAuthorizedOperations: bool.default(false) }),
  response: struct({
    throttleTimeMs,
    groups: list({
      errorCode,
      errorMessage,
      groupId: string,
      groupState: string,
      groupEpoch: int32,
      assignmentEpoch: int32,
      assignorName: string,
      members: list({
        memberId: string,
        instanceId: string.nullable(),
        rackId: string.nullable(),
        memberEpoch: int32,
        clientId: string,
        clientHost: string,
        subscribedTopicNames: array(string),
        subscribedTopicRegex: string.nullable(),
        assignment,
        targetAssignment: assignment,
        memberType: int8.since(1).default(-1),
      }),
      authorizedOperations,
    }),
  }),
};
