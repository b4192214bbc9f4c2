import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_MESSAGE_ELEMENTS } from './codec/limits.js';
import { hex, MESSAGES } from './messages.fixture.js';
import { decodeRequest } from './messages.js';

/** The error's code, or the error itself if it has none. */
function outcomeOf(decode) {
  try {
    decode();
    return 'decoded';
  } catch (error) {
    return error.code ?? error;
  }
}

const damage = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.constantFrom(0, 0x7f, 0x80, 0xff), fc.nat(255))), {
  minLength: 1,
  maxLength: 6,
});

test.each(MESSAGES)(
  '$title is refused when cut short, and read or refused when damaged',
  ({ values, encode, decode }) => {
    fc.assert(
      fc.property(values, fc.nat(), damage, (value, cut, changes) => {
        const message = encode(value);
        expect(outcomeOf(() => decode(message.subarray(0, cut % message.length)))).toBe('PROTOCOL_VIOLATION');
        for (const [position, byte] of changes) {
          message[position % message.length] = byte;
          expect(['decoded', 'PROTOCOL_VIOLATION']).toContain(outcomeOf(() => decode(message)));
        }
      }),
      { seed: 2, numRuns: 15 },
    );
  },
);

test.each([
  ['a forged count', 'DeleteGroups', 0, '7fffffff 0000', /too short for 2147483647 elements/],
  ['a forged compact count', 'DeleteGroups', 2, 'ffffffff7f 00', /too short for/],
  ['a forged count of tags', 'DeleteGroups', 2, '01 ffffff7f', /too short for/],
  ['a forged size of a tag', 'DeleteGroups', 2, '01 01 00 7f', /ends early/],
  ['an endless varint', 'DeleteGroups', 2, '8080808080 00', /varint/],
  ['a null array', 'DeleteGroups', 0, 'ffffffff', /null/],
  ['a null string', 'DeleteGroups', 0, '00000001 ffff', /null/],
  ['a long compact string', 'DeleteGroups', 2, `02 818002 ${'61'.repeat(32_768)} 00`, /string of more/],
  [
    'a string that no reply could repeat',
    'DeleteGroups',
    0,
    `00000001 4000 ${'ff'.repeat(0x4000)}`,
    /string of more/,
  ],
  ['a number of 2^53', 'InitProducerId', 3, '00 00000000 0020000000000000 0000 00', /beyond 2\^53/],
  ['a number of -(2^53)', 'InitProducerId', 3, '00 00000000 ffe0000000000000 0000 00', /beyond 2\^53/],
  ['a tag that outruns its size', 'Fetch', 12, `${'00'.repeat(25)} 01 01 01 01 00 01 03 6162`, /ends early/],
])('%s is refused', (_what, name, version, body, problem) => {
  expect(() => decodeRequest(name, version, hex(body))).toThrow(
    expect.objectContaining({ code: 'PROTOCOL_VIOLATION', message: expect.stringMatching(problem) }),
  );
});

test('the limit on elements counts all the arrays of a message together', () => {
  const topic = (count) => {
    const bytes = Buffer.alloc(6 + count * 4);
    bytes.writeInt32BE(count, 2);
    return bytes;
  };
  const half = MAX_MESSAGE_ELEMENTS / 2;
  const decode = (lastCount) =>
    decodeRequest('DescribeLogDirs', 1, Buffer.concat([hex('00000002'), topic(half), topic(lastCount)]));
  expect(decode(half - 2).topics[1].partitions.length).toBe(half - 2);
  expect(() => decode(half - 1)).toThrow(/more than 1000000 elements/);
});
