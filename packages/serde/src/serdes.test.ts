import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DecodeError, decodeRecord, serdes } from './index.js';

const roundTrip = (serde, value) => serde.decode(Buffer.from(serde.encode(value)));
const stored = (key, value) => ({ topic: 't', partition: 2, offset: 7, timestamp: 1, key, value });

test('text and JSON come back as they went, a byte-order mark too', () => {
  const text = fc.string({ unit: 'binary' });
  fc.assert(
    fc.property(text, fc.jsonValue(), (string, json) => {
      expect(roundTrip(serdes.string, `\uFEFF${string}`)).toBe(`\uFEFF${string}`);
      expect(JSON.stringify(roundTrip(serdes.json(), json))).toBe(JSON.stringify(json));
    }),
    { seed: 1 },
  );
});

test('a string is read as a strict decoder reads it, or refused', () => {
  const strict = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  const piece = fc.oneof(
    { arbitrary: fc.string().map((text) => Buffer.from(text)), weight: 4 },
    { arbitrary: fc.constantFrom('é', '\uFFFD', '😀').map((text) => Buffer.from(text)), weight: 2 },
    { arbitrary: fc.uint8Array({ maxLength: 3 }), weight: 1 },
  );
  const attempt = (decode) => {
    try {
      return decode();
    } catch {
      return 'refused';
    }
  };
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const bytes = Buffer.concat(pieces);
      expect(attempt(() => serdes.string.decode(bytes))).toBe(attempt(() => strict.decode(bytes)));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([serdes.string, serdes.json()])('invalid UTF-8 is refused', (serde) => {
  expect(() => serde.decode(Buffer.from([0x22, 0xff, 0x22]))).toThrow('not valid UTF-8');
});

test.each([
  { serde: serdes.json(), value: undefined, message: 'JSON cannot hold undefined' },
  { serde: serdes.json(), value: { total: 1n }, message: 'BigInt' },
  { serde: serdes.json(), value: () => {}, message: 'of type function' },
  { serde: serdes.string, value: 1, message: 'takes a string' },
  { serde: serdes.string, value: 'a\uD800', message: 'lone surrogate' },
  { serde: serdes.bytes, value: 'text', message: 'takes a Buffer' },
])('encoding is refused: $message', ({ serde, value, message }) => {
  expect(() => serde.encode(value)).toThrow(
    expect.objectContaining({ code: 'INVALID_ARGUMENT', message: expect.stringContaining(message) }),
  );
});

test('json gives what its validator returns', () => {
  expect(serdes.json((parsed) => new Date(parsed)).decode(Buffer.from('5'))).toEqual(new Date(5));
  expect(() => serdes.json({ parse() {} })).toThrow('takes a function');
});

test('null stays null, a field with no serde stays bytes, and the stored record is untouched', () => {
  const record = Object.freeze(stored(Buffer.from('k'), Buffer.from('[1]')));
  expect(decodeRecord(record, { value: serdes.json() })).toEqual(stored(Buffer.from('k'), [1]));
  for (const serde of [serdes.bytes, serdes.string, serdes.json()]) {
    expect(decodeRecord(stored(null, null), { key: serde, value: serde })).toEqual(stored(null, null));
  }
});

test.each(['key', 'value'])('a %s that cannot be decoded names its record', (field) => {
  const decode = () => decodeRecord(stored(Buffer.from('{'), Buffer.alloc(0)), { [field]: serdes.json() });
  expect(decode).toThrow(DecodeError);
  expect(decode).toThrow(`The ${field} of the record at offset 7 of t/2`);
  expect(decode).toThrow(
    expect.objectContaining({ code: 'UNDECODABLE_RECORD', topic: 't', partition: 2, offset: 7, field }),
  );
});
