import { expect, test } from 'vitest';
import { contentsOf, encodeTyped, hexDump } from './bytes.js';

function excerpt(field, keptBytes?) {
  const bytes = Buffer.from(field);
  return { base64: bytes.toString('base64', 0, keptBytes), sizeBytes: bytes.length };
}

test.each([
  ['an object', excerpt('{"a":1}'), 'json'],
  ['an array that is cut', excerpt('[{"a":1},{"a":2}]', 9), 'json'],
  ['a log line in brackets that is cut', excerpt('[warn] the disk is slow', 9), 'text'],
  ['broken JSON', excerpt('{"a":'), 'text'],
  ['lines', excerpt('a\n\tb\r\n'), 'text'],
  ['text that is cut inside a character', excerpt('naïve', 3), 'text'],
  ['a big-endian integer', excerpt([0, 0, 0, 65]), 'hex'],
  ['what is not UTF-8', excerpt([0x61, 0x62, 0xc3]), 'hex'],
])('%s is shown as its kind', (_, given, format) => {
  expect(contentsOf(given).format).toBe(format);
});

test('a dump aligns a short last line', () => {
  expect(hexDump(Buffer.from('0123456789abcdef\0A')).split('\n')).toEqual([
    '00000000  30 31 32 33 34 35 36 37 38 39 61 62 63 64 65 66  0123456789abcdef',
    `00000010  00 41${' '.repeat(44)}.A`,
  ]);
});

test.each(['0', '0g', '0x00'])('%s is refused as hex', (text) => {
  expect(() => encodeTyped('The key', text, 'hex')).toThrow('The key must be pairs of hex digits');
});
