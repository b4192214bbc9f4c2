import { serdes } from '@tailrace/serde';
import { expect, test } from 'vitest';
import { numbered, simulate } from './model-broker.fixture.js';

async function watched(options = {}) {
  const events = [];
  const at = (level) => (fields) => events.push({ level, ...fields });
  const logger = { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
  const named = (name) => events.filter(({ event }) => event === name);
  return { events, named, ...(await simulate({ logger, ...options })) };
}

test('a delivery with one retry tells its story', async () => {
  const { broker, events, named, producer, run, send } = await watched();
  const faults = [{ refuse: 'NOT_ENOUGH_REPLICAS' }];
  broker.fault = () => faults.shift();
  await run(Promise.all([send('a'), send('b')]));
  await run(producer.close());
  expect(events.filter(({ event }) => event !== 'metadata-change')).toMatchObject([
    { event: 'connect', address: 'broker:9092' },
    { event: 'retry', level: 'warn', topic: 't', partition: 0, code: 'NOT_ENOUGH_REPLICAS' },
    { event: 'batch-acknowledged', level: 'debug', topic: 't', partition: 0, baseOffset: 0, recordCount: 2 },
    { event: 'disconnect', level: 'debug', code: 'CLOSED' },
  ]);
  expect(named('metadata-change')[0]).toMatchObject({ clusterId: 'model', version: 1, liveBrokerIds: [1] });
});

test('failures are counted, and never quote a record', async () => {
  const encode = (value) => {
    if (value === 'bad secret') throw new Error(`Cannot encode ${value}`);
    return value;
  };
  const { broker, events, named, producer, run, send } = await watched({
    serde: { value: { ...serdes.string, encode } },
  });
  broker.fault = () => ({ refuse: 'DISK_FULL' });
  await run(
    Promise.allSettled([
      send('bad secret'),
      producer.sendMany('t', ['secret']),
      send('secret'),
      send('secret'),
    ]),
  );
  expect(named('failure')).toMatchObject([
    { level: 'error', code: 'INVALID_ARGUMENT', recordCount: 1 },
    { code: 'INVALID_ARGUMENT', recordCount: 1 },
    { code: 'DISK_FULL', topic: 't', partition: 0, recordCount: 2, mayHaveBeenWritten: false },
  ]);
  expect(named('retry')).toEqual([]);
  expect(JSON.stringify(events)).not.toContain('secret');
});

test('a full buffer is reported once, and its refusals together', async () => {
  const { named, run, send } = await watched({ bufferBytes: 4096, overflowBytes: 0 });
  const results = await run(Promise.all(numbered(100).map(() => send(Buffer.alloc(500)))));
  const recordCount = results.filter(({ code }) => code === 'BUFFER_FULL').length;
  expect(named('buffer-full')).toMatchObject([{ bufferBytes: 4096 }]);
  expect(named('failure')).toMatchObject([{ code: 'BUFFER_FULL', recordCount }]);
});

test('an address that does not answer is reported', async () => {
  const { named, run, send } = await watched({ brokers: 'broker:1' });
  await run(send('a'));
  expect(named('connect-failed')[0]).toMatchObject({
    level: 'warn',
    address: 'broker:1',
    code: 'UNREACHABLE',
  });
});
