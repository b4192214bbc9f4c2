import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hex, valuesOf } from '../messages.fixture.js';
import { consumerAssignment, consumerSubscription } from './consumer-protocol.js';

test.each([0, 1, 2, 3])(
  'subscriptions and assignments of version %d decode to what was encoded',
  (version) => {
    for (const { schema, encode, decode } of [consumerSubscription, consumerAssignment]) {
      fc.assert(
        fc.property(valuesOf(schema.spec, version), (value) => {
          expect(decode(encode(version, value))).toEqual({ version, ...value });
        }),
        { seed: 3, numRuns: 30 },
      );
    }
  },
);

test('a later version is read, and answered, as the last one known', () => {
  const fields = '00000001 000174 00000001 00000005 ffffffff';
  const assignment = consumerAssignment.decode(hex(`0009 ${fields} abcdef`));
  expect(assignment).toEqual({
    version: 9,
    assignedPartitions: [{ topic: 't', partitions: [5] }],
    userData: null,
  });
  expect(consumerAssignment.encode(assignment.version, assignment)).toEqual(hex(`0003 ${fields}`));
});

test.each(['', 'ffff 00000000 ffffffff', '0001 00000000 ffffffff'])(
  'the subscription "%s" is refused',
  (bytes) => {
    expect(() => consumerSubscription.decode(hex(bytes))).toThrow(
      expect.objectContaining({ code: 'PROTOCOL_VIOLATION' }),
    );
  },
);
