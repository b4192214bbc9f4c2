import { BinaryWriter } from '@bufbuild/protobuf/wire';
import { expect, test } from 'vitest';
import { decodeRequestBody } from './bodies.js';
import { DataCalls } from './data-calls.js';
import { encodeMessage } from './service.js';
import { MAX_PARTITIONS } from './topic-rules.js';

const field = (number, bytes) => Buffer.from(new BinaryWriter().tag(number, 2).bytes(bytes).finish());
const empties = (count) => Buffer.alloc(2 * count, '\x0a\x00');

test.each([
  ['entries', 'offsets', () => empties(500_001), /more than 500000 entries/],
  ['a packed list', 'groupList', () => field(1, Buffer.alloc(500_001)), /more than 500000 entries/],
  ['a nested list', 'groupHeartbeat', () => field(5, empties(500_001)), /more than 500000 entries/],
  [
    'entries behind a message that ends early',
    'offsets',
    () => field(1, Buffer.concat([Buffer.of(0), empties(500_001)])),
    /more than 500000 entries/,
  ],
  ['a whole frame of numbers', 'groupList', () => field(1, Buffer.alloc(2 ** 25)), /tags and numbers/],
])('a request with too much in it, as %s, is refused', (_, name, body, problem) => {
  expect(() => decodeRequestBody(DataCalls[name].request, body())).toThrow(
    expect.objectContaining({ code: 'PROTOCOL_VIOLATION', message: expect.stringMatching(problem) }),
  );
});

test('a request can name every partition of a cluster', () => {
  const { request } = DataCalls.offsets;
  const query = { topicId: 'a'.repeat(32), partition: 1, leaderEpoch: 1, timestamp: 1 };
  const body = encodeMessage(request, request.create({ partitions: Array(MAX_PARTITIONS).fill(query) }));
  expect(decodeRequestBody(request, body).partitions).toHaveLength(MAX_PARTITIONS);
});
