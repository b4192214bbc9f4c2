import {
  array,
  errorCode,
  errorMessage,
  int32,
  list,
  string,
  struct,
  throttleTimeMs,
  uuid,
  ZERO_UUID,
} from '../codec/schema.js';

export const deleteTopics = {
  request: struct({
    topics: list({ name: string.nullable(), topicId: uuid.default(ZERO_UUID) }).since(6),
    topicNames: array(string).through(5),
    timeoutMs: int32,
  }),
  response: struct({
    throttleTimeMs,
    responses: list({
      name: string.nullableSince(6),
      topicId: uuid.since(6),
      errorCode,
      errorMessage: errorMessage.since(5),
    }),
  }),
};
