import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { recordPrinter } from './record-printer.js';
import { RecordReader } from './record-reader.js';

const SEEDED = { seed: 20_250_601 };
const bytes = fc.uint8Array().map((array) => Buffer.from(array));

async function* inChunks(input, sizes = [Infinity]) {
  const whole = Buffer.from(input);
  for (let start = 0, index = 0; start < whole.length; index++) {
    const end = start + sizes[index % sizes.length];
    yield whole.subarray(start, end);
    start = end;
  }
}

async function read(chunks, format = {}) {
  const reader = new RecordReader(format);
  const result = { records: [], lines: [], error: undefined };
  try {
    for await (const { records, lineNumbers } of reader.slices(chunks)) {
      result.records.push(...records);
      result.lines.push(...lineNumbers);
    }
  } catch (error) {
    result.error = error;
  }
  return { ...result, blankLines: reader.blankLines, values: result.records.map(({ value }) => `${value}`) };
}

test('lines that end in CR alone are refused, not stored as one record', async () => {
  for (const size of [1, 2, Infinity]) {
    expect(await read(inChunks('a\rb\r', [size]))).toMatchObject({
      values: [],
      error: { line: 1, message: expect.stringContaining('CR alone') },
    });
    expect((await read(inChunks('a\r', [size]))).values).toEqual(['a']);
    expect((await read(inChunks('a\rb\n', [size]))).values).toEqual(['a\rb']);
    expect((await read(inChunks('a\rb\r', [size]), { raw: true })).values).toEqual(['a\rb\r']);
  }
});

describe('lines', () => {
  const text = '\ufeffété 😀\r\n\r\n \t\n a\rb \r\nlast';
  const utf16 = Buffer.from(text, 'utf16le');

  test.each([
    { encoding: 'UTF-8', input: Buffer.from(text) },
    { encoding: 'UTF-16LE', input: utf16 },
    { encoding: 'UTF-16BE', input: Buffer.from(utf16).swap16() },
  ])(
    '$encoding loses its mark, carriage returns and blank lines, however it is chunked',
    async ({ input }) => {
      for (const size of [1, 2, 3, 5, Infinity]) {
        expect(await read(inChunks(input, [size]))).toMatchObject({
          values: ['été 😀', ' a\rb ', 'last'],
          lines: [1, 4, 5],
          blankLines: 2,
          error: undefined,
        });
      }
    },
  );

  test.each([
    { name: 'UTF-32', input: [0xff, 0xfe, 0, 0, 0x61, 0, 0, 0] },
    { name: 'UTF-16 that is cut short', input: [0xff, 0xfe, 0x61, 0, 0x62] },
    { name: 'half a surrogate pair', input: [0xff, 0xfe, 0, 0xd8, 0x61, 0] },
  ])('$name is refused', async ({ input }) => {
    const { records, error } = await read(inChunks(input));
    expect(records).toEqual([]);
    expect(error.message).toContain('Save it as UTF-8');
  });

  test.each([
    ['half a pair', '\ud800x'],
    ['two first halves', '\ud800\ud800\n'],
    ['a second half', '\udc00\nlater'],
    ['half a pair at the end', '\ud800'],
  ])('UTF-16 with %s names its line and keeps those before, however it is chunked', async (_, fault) => {
    const input = Buffer.from(`\ufeffone 😀\r\n\r\ntwo\r\nthree ${fault}`, 'utf16le');
    for (const bytes of [input, Buffer.from(input).swap16()]) {
      for (const size of [1, 2, 3, 7, Infinity]) {
        expect(await read(inChunks(bytes, [size]))).toMatchObject({
          values: ['one 😀', 'two'],
          error: { line: 4 },
        });
      }
    }
  });

  test.each([{}, { keySeparator: ':' }, { json: true }])(
    'with %j, a file gives the same records however it was saved and chunked',
    async (format) => {
      const saving = fc.record({
        encoding: fc.constantFrom('plain', 'utf-8', 'utf-16le', 'utf-16be'),
        newline: fc.constantFrom('\n', '\r\n', '\n\n', '\r\n \t\r\n'),
        endsInNewline: fc.boolean(),
        sizes: fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 }),
      });
      const values = fc.array(fc.string({ unit: 'binary' }), { minLength: 1 });
      await fc.assert(
        fc.asyncProperty(values, saving, async (texts, { encoding, newline, endsInNewline, sizes }) => {
          const lines = texts.map((value) => JSON.stringify({ value }));
          const text = lines.join(newline) + (endsInNewline ? newline : '');
          const marked = Buffer.from(`\ufeff${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
          if (encoding === 'utf-16be') marked.swap16();
          const { records, error } = await read(
            inChunks(encoding === 'plain' ? text : marked, sizes),
            format,
          );
          expect([records.length, error]).toEqual([lines.length, undefined]);
          expect(records).toEqual((await read(inChunks(`${lines.join('\n')}\n`), format)).records);
        }),
        SEEDED,
      );
    },
  );

  test('binary lines among text are kept byte for byte, however they are chunked', async () => {
    const lines = [Buffer.from('text'), Buffer.from('fffe000d1bc328', 'hex'), Buffer.from('efbbbfe9', 'hex')];
    const input = Buffer.concat(lines.flatMap((line) => [line, Buffer.from('\r\n')]));
    for (const size of [1, 2, 3, Infinity])
      expect((await read(inChunks(input, [size]))).records).toEqual(lines.map((value) => ({ value })));
  });

  test.each([[[0xef]], [[0xef, 0xbb]], [[0, 0]], [[0x63, 0x61, 0x66, 0xe9]]])('%j is kept', async (input) => {
    expect((await read(inChunks(input, [1]))).records).toEqual([{ value: Buffer.from(input) }]);
  });

  test('raw input is printed back identically, however it is chunked', async () => {
    const tricky = fc.array(fc.constantFrom(0, 0x0a, 0x0d, 0x61, 0xbb, 0xbf, 0xef, 0xfe, 0xff), {
      size: 'medium',
    });
    const sizes = fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 1 });
    await fc.assert(
      fc.asyncProperty(tricky, sizes, async (content, chunkSizes) => {
        const input = Buffer.from([...content, 0x0a]);
        const { records } = await read(inChunks(input, chunkSizes), { raw: true });
        expect(recordPrinter({}, false)(records)).toEqual(input);
      }),
      SEEDED,
    );
  });

  test('a line that never ends is refused by its number', async () => {
    async function* endless() {
      yield Buffer.from('one\n\ntwo\n');
      for (const chunk = Buffer.alloc(2 ** 20, 'x'); ; ) yield chunk;
    }
    expect(await read(endless())).toMatchObject({
      values: ['one', 'two'],
      error: { line: 4, code: 'RECORD_TOO_LARGE' },
    });
  });

  test('a key ends at the first separator, and a line without one is refused', async () => {
    const { records, error } = await read(inChunks('k::a::b\n::\nnone\nk::late\n'), { keySeparator: '::' });
    expect(records.map(({ key, value }) => [`${key}`, `${value}`])).toEqual([
      ['k', 'a::b'],
      ['', ''],
    ]);
    expect(error).toMatchObject({ line: 3, message: 'The line has no "::" after a key.' });
  });
});

describe('JSON', () => {
  test('any record is read back as it was printed', async () => {
    const field = fc.option(
      fc.oneof(
        bytes,
        fc.string({ unit: 'binary' }).map((text) => Buffer.from(text)),
      ),
    );
    const records = fc.record({
      partition: fc.nat(),
      timestamp: fc.maxSafeNat(),
      key: field,
      value: field,
      headers: fc.array(fc.record({ key: fc.string({ unit: 'binary' }), value: field })),
    });
    const asBytes = (each) => (each === null ? null : Buffer.from(each));
    await fc.assert(
      fc.asyncProperty(records, fc.boolean(), async (record, toTerminal) => {
        const printed = recordPrinter({ json: true }, toTerminal)([{ topic: 't', offset: 7, ...record }]);
        const [copy] = (await read(inChunks(printed), { json: true })).records;
        const headers = copy.headers.map(({ key, value }) => ({ key, value: asBytes(value) }));
        expect({ ...copy, key: asBytes(copy.key), value: asBytes(copy.value), headers }).toEqual(record);
      }),
      SEEDED,
    );
  });

  test('a replacement character that was stored is text, and a byte that decodes to one is not', async () => {
    const record = { topic: 't', partition: 0, offset: 7, timestamp: 1, headers: [] };
    const printed = recordPrinter(
      { json: true },
      false,
    )([{ ...record, key: Buffer.from('\ufffd'), value: Buffer.of(0xff) }]);
    expect(`${printed}`).toBe(
      '{"topic":"t","partition":0,"offset":7,"timestamp":1,"key":"\ufffd","value":{"base64":"/w=="},"headers":[]}\n',
    );
    expect((await read(inChunks(printed), { json: true })).records).toMatchObject([{ key: '\ufffd' }]);
  });

  test.each([
    ['{"value":"a"', 'not JSON'],
    ['["a"]', 'must be an object'],
    ['{"vaule":"a"}', 'Did you mean "value"?'],
    ['{"customer":12}', 'Leave out --json'],
    ['{"key":"a"}', 'has no "value"'],
    ['{"value":{"id":12345678901234567890}}', 'must be a string, null or'],
    ['{"value":{"base64":"a b"}}', 'not standard, padded base64'],
    ['{"value":"\\ud800"}', 'half of a surrogate pair'],
    ['{"value":"a","timestamp":"today"}', 'must be a whole number'],
    ['{"value":"a","headers":["a"]}', '"headers" must look like'],
    [Buffer.from('{"value":"café"}', 'latin1'), 'not UTF-8'],
  ])('%s is refused', async (line, message) => {
    const input = Buffer.concat([Buffer.from('{"value":"a","headers":{"h":"1"}}\n \n'), Buffer.from(line)]);
    const { records, error } = await read(inChunks(input), { json: true });
    expect(records).toMatchObject([{ key: null, value: 'a', headers: [{ key: 'h', value: '1' }] }]);
    expect(error).toMatchObject({ line: 3, message: expect.stringContaining(message) });
  });
});

test.each([{}, { json: true }, { keySeparator: '\t' }])(
  'a terminal gets no control codes with %j',
  (format) => {
    const hostile = Buffer.from('\x1b]0;title\x07\x1b[2J\x9b31m\r\n\x7f\u202e');
    const record = { key: hostile, value: hostile, headers: [{ key: `${hostile}`, value: hostile }] };
    expect(`${recordPrinter(format, true)([record])}`).toMatch(/^[\t -~]*\\u001b\[2J\\u009b31m[\t -~]*\n$/);
  },
);
