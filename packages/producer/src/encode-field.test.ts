import { serdes } from '@tailrace/serde';
import { expect, test } from 'vitest';
import { Producer } from './index.js';
import { simulate } from './model-broker.fixture.js';

test('records are encoded once, null is not, and a field with no serde is left as it is', async () => {
  const { broker, run, send } = await simulate({ serde: { value: serdes.json() }, partitioner: () => 0 });
  await run(
    Promise.all([send('a', { key: 'k', timestamp: 5, headers: { h: 'v' } }), send(null), send(false)]),
  );
  expect(broker.records('t')).toMatchObject([
    { key: Buffer.from('k'), value: Buffer.from('"a"'), timestamp: 5, headers: [{ key: 'h' }] },
    { key: null, value: null },
    { value: Buffer.from('false') },
  ]);
});

test('a record that cannot be encoded fails alone', async () => {
  const key = { encode: () => undefined, decode: String };
  const { broker, producer, run } = await simulate({ serde: { key, value: serdes.json() } });
  const records = [{ value: 1 }, { value: 2n }, {}, { key: 'k', value: 3 }, { value: 4 }];
  const { outcomes } = await run(producer.sendMany('t', records).catch((error) => error));
  const refused = (text) => ({
    code: 'INVALID_ARGUMENT',
    mayHaveBeenWritten: false,
    message: expect.stringMatching(text),
  });
  expect(outcomes).toMatchObject([
    { offset: 0 },
    refused(/value cannot be encoded.*BigInt/),
    refused(/value is undefined/),
    refused(/key cannot be encoded: encode returned undefined/),
    { offset: 1 },
  ]);
  expect(broker.values('t')).toEqual(['1', '4']);
});

test.each([serdes.string, { value: serdes.json }, { values: serdes.string }])(
  'a mistaken serde option is refused',
  (serde) => {
    expect(() => new Producer({ brokers: 'broker:9092', serde })).toThrow('serde must be { key, value }');
  },
);
