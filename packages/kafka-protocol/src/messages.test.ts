import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { KafkaError, kafkaErrorName } from './error-codes.js';
import { hex, MESSAGES, withoutSize } from './messages.fixture.js';
import {
  decodeRequest,
  decodeRequestHeader,
  decodeResponse,
  encodeRequest,
  encodeResponse,
} from './messages.js';

const at = (apiVersion) => ({ apiVersion, correlationId: 7, clientId: 'c' });
const requestAfterTrip = (name, version, value) =>
  decodeRequest(
    name,
    version,
    decodeRequestHeader(withoutSize(encodeRequest(name, at(version), value))).body,
  );
const responseAfterTrip = (name, version, value) =>
  decodeResponse(name, version, withoutSize(encodeResponse(name, at(version), value))).response;

test.each(MESSAGES)('$title decodes to what was encoded', ({ values, encode, decode }) => {
  fc.assert(
    fc.property(values, (value) => {
      expect(decode(encode(value))).toEqual(value);
    }),
    { seed: 1, numRuns: 15 },
  );
});

describe('exact bytes', () => {
  const heartbeat = { groupId: 'g', generationId: 2, memberId: 'm' };

  test.each([
    { version: 0, bytes: '00000015 000c 0000 00000007 000163  000167 00000002 00016d' },
    { version: 3, bytes: '00000017 000c 0003 00000007 000163  000167 00000002 00016d ffff' },
    { version: 4, bytes: '00000016 000c 0004 00000007 000163 00  0267 00000002 026d 00 00' },
  ])('of a Heartbeat v$version request, whose client id is never compact', ({ version, bytes }) => {
    expect(Buffer.concat(encodeRequest('Heartbeat', at(version), heartbeat))).toEqual(hex(bytes));
  });

  test('of a flexible response', () => {
    const parts = encodeResponse('Heartbeat', at(4), { errorCode: KafkaError.REBALANCE_IN_PROGRESS });
    expect(Buffer.concat(parts)).toEqual(hex('0000000c 00000007 00  00000000 001b 00'));
  });

  test('of an ApiVersions response, which has no tags in its header and omits those at their default', () => {
    const parts = encodeResponse('ApiVersions', at(3), {
      apiKeys: [{ apiKey: 18, minVersion: 0, maxVersion: 4 }],
      supportedFeatures: [],
      finalizedFeaturesEpoch: 5,
      zkMigrationReady: false,
    });
    expect(withoutSize(parts)).toEqual(
      hex('00000007  0000 02 0012 0000 0004 00 00000000 01 01 08 0000000000000005'),
    );
  });

  test('of a nullable struct and a uuid', () => {
    const topicId = '00112233445566778899aabbccddeeff';
    const encode = (assignment) =>
      withoutSize(
        encodeResponse('ConsumerGroupHeartbeat', at(0), {
          memberEpoch: 1,
          heartbeatIntervalMs: 2,
          assignment,
        }),
      );
    const start = '00000007 00  00000000 0000 00 00 00000001 00000002';
    expect(encode(null)).toEqual(hex(`${start} ff 00`));
    expect(encode({ topicPartitions: [{ topicId, partitions: [3] }] })).toEqual(
      hex(`${start} 01 02 ${topicId} 02 00000003 00 00 00`),
    );
  });

  test('with unknown tags in the header and the body', () => {
    const header = decodeRequestHeader(
      hex('000c 0004 00000007 ffff 01 09 02 abcd  0267 00000002 026d 00 01 8001 01 ff'),
    );
    expect(header).toMatchObject({
      api: { name: 'Heartbeat' },
      apiVersion: 4,
      correlationId: 7,
      clientId: null,
    });
    expect(decodeRequest('Heartbeat', 4, header.body)).toEqual({ ...heartbeat, groupInstanceId: null });
  });

  test('with an unknown tag before a known one', () => {
    const message = hex('00000007 0000 01 00000000 02 09 02 abcd 03 01 01');
    expect(decodeResponse('ApiVersions', 3, message).response.zkMigrationReady).toBe(true);
  });
});

test.each([
  { what: 'key', start: '7fff 0000' },
  { what: 'version', start: '0012 0063' },
  { what: 'version that Kafka has dropped', start: '0000 0002' },
])('a header with an unknown $what still gives the correlation id', ({ start }) => {
  expect(decodeRequestHeader(hex(`${start} 00000007 000163`))).toMatchObject({
    api: undefined,
    correlationId: 7,
  });
});

test('fields that a version lacks are not sent, and decode as their defaults', () => {
  const request = { topics: [{ name: 't', topicId: 'f'.repeat(32) }], allowAutoTopicCreation: false };
  expect(requestAfterTrip('Metadata', 1, request)).toEqual({
    topics: [{ name: 't', topicId: '0'.repeat(32) }],
    allowAutoTopicCreation: true,
    includeClusterAuthorizedOperations: false,
    includeTopicAuthorizedOperations: false,
  });
});

test('null is sent as the default until the version that allows it', () => {
  const response = { protocolName: null, leader: '', memberId: '', members: [] };
  expect(responseAfterTrip('JoinGroup', 6, response).protocolName).toBe('');
  expect(responseAfterTrip('JoinGroup', 7, response).protocolName).toBeNull();
});

test('an error message too long for the wire is cut, and any other such string is refused', () => {
  const long = '€'.repeat(20_000);
  const { results } = responseAfterTrip('CreatePartitions', 0, {
    results: [{ name: 't', errorMessage: long }],
  });
  expect(results[0].errorMessage).toBe('€'.repeat(10_922));
  expect(() => encodeResponse('CreatePartitions', at(0), { results: [{ name: long }] })).toThrow(
    /60000 bytes/,
  );
});

test.each([
  { timestamp: Number.MAX_SAFE_INTEGER, bytes: '7fffffffffffffff' },
  { timestamp: Number.MIN_SAFE_INTEGER, bytes: '8000000000000000' },
  { timestamp: -2, bytes: 'fffffffffffffffe' },
])('a timestamp of $bytes stands for $timestamp', ({ timestamp, bytes }) => {
  const request = { replicaId: -1, topics: [{ name: 't', partitions: [{ partitionIndex: 0, timestamp }] }] };
  expect(withoutSize(encodeRequest('ListOffsets', at(1), request)).subarray(-8)).toEqual(hex(bytes));
  expect(requestAfterTrip('ListOffsets', 1, request)).toMatchObject(request);
});

describe('records', () => {
  const fetched = (records) => ({
    responses: [{ topic: 't', partitions: [{ partitionIndex: 0, highWatermark: 1, records }] }],
  });

  test('go out as the parts that they were given as', () => {
    const inMemory = Buffer.from('abc');
    const range = { file: {}, position: 0, lengthBytes: 297 };
    const parts = encodeResponse('Fetch', at(12), fetched([inMemory, range]));
    expect(parts[1]).toBe(inMemory);
    expect(parts[2]).toBe(range);

    const whole = Buffer.concat(parts.with(2, Buffer.alloc(297)));
    expect(whole.readInt32BE(0)).toBe(whole.length - 4);
    const { response } = decodeResponse('Fetch', 12, whole.subarray(4));
    expect(response.responses[0].partitions[0].records).toEqual(Buffer.concat([inMemory], 300));
  });

  test('are empty, not null, when a fetch leaves them out', () => {
    expect(responseAfterTrip('Fetch', 4, fetched(undefined)).responses[0].partitions[0].records).toHaveLength(
      0,
    );
  });

  test('decode as views, while other bytes are copies', () => {
    const produce = hex('ffff 0001 00000000 00000001 000174 00000001 00000000 00000001 aa');
    const sync = hex('000167 00000001 00016d 00000001 00016d 00000001 aa');
    const { records } = decodeRequest('Produce', 3, produce).topicData[0].partitionData[0];
    const { assignment } = decodeRequest('SyncGroup', 0, sync).assignments[0];
    produce.fill(0);
    sync.fill(0);
    expect([records, assignment]).toEqual([hex('00'), hex('aa')]);
  });
});

test('error codes have names', () => {
  expect([-1, 3, 9999].map(kafkaErrorName)).toEqual([
    'UNKNOWN_SERVER_ERROR',
    'UNKNOWN_TOPIC_OR_PARTITION',
    undefined,
  ]);
});
