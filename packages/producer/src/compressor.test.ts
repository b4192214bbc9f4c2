import { TailraceError } from '@tailrace/errors';
import { COMPRESSIONS, compressBatch } from '@tailrace/records';
import { expect, test, vi } from 'vitest';
import { batchesOf, numbered, simulate } from './model-broker.fixture.js';

vi.mock('@tailrace/records', async (original) => {
  const records = await original();
  return { ...records, compressBatch: vi.fn(records.compressBatch) };
});

const LZ4 = COMPRESSIONS.indexOf('lz4');
const codecsUsed = (broker) => batchesOf(broker).map((batch) => batch.attributes);

test('batches that are compressed apart from the caller keep their order among quicker ones, through retries', async () => {
  const { broker, run, send } = await simulate({ batchBytes: 1 });
  broker.fault = () => broker.requests.length % 7 === 3 && { hide: 'TIMEOUT' };
  const values = numbered(120).map((value, index) => value.padEnd(index % 3 === 0 ? 600 : 30_000, '.'));
  await run(Promise.all(values.map((value) => send(value))));
  expect(broker.values('t')).toEqual(values);
  expect(new Set(codecsUsed(broker))).toEqual(new Set([LZ4]));
});

test('records that fail while they wait to be compressed are never sent', async () => {
  const { broker, producer, simulation, run, send } = await simulate({ batchBytes: 1 });
  await run(send('first'));
  const sends = numbered(50).map(() => send('x'.repeat(30_000)));
  await expect(run(producer.close({ signal: AbortSignal.abort('enough') }))).rejects.toBe('enough');
  expect(await run(Promise.all(sends))).toMatchObject(
    Array(50).fill({ code: 'CLOSED', mayHaveBeenWritten: false }),
  );
  await simulation.runFor(100);
  expect(broker.values('t')).toEqual(['first']);
});

test.each([1000, 30_000])(
  'batches of %i bytes go uncompressed until their codec loads',
  async (sizeBytes) => {
    const logger = { debug() {}, info() {}, warn: vi.fn(), error() {} };
    const { broker, run, send } = await simulate({ batchBytes: 1, logger });
    const failToLoad = () => {
      throw new TailraceError('UNAVAILABLE', 'No descriptors are left.');
    };
    compressBatch.mockImplementationOnce(failToLoad).mockImplementationOnce(failToLoad);
    const values = numbered(10).map((value) => value.padEnd(sizeBytes, '.'));
    await run(Promise.all(values.map((value) => send(value))));
    expect(broker.values('t')).toEqual(values);
    expect([codecsUsed(broker)[0], codecsUsed(broker).at(-1)]).toEqual([0, LZ4]);
    expect(logger.warn.mock.calls.map(([fields]) => fields)).toMatchObject([
      { event: 'codec-missing', code: 'UNAVAILABLE' },
    ]);
  },
);

test('compression backs off from data that does not shrink, and comes back when it does', async () => {
  const { broker, simulation, run, send } = await simulate();
  for (let count = 0; count < 40; count++) await run(send(simulation.random.bytes(1000)));
  for (let count = 0; count < 40; count++) await run(send(Buffer.alloc(1000)));
  const firstCompressed = codecsUsed(broker).indexOf(LZ4);
  expect(firstCompressed).toBeGreaterThan(40);
  expect(firstCompressed).toBeLessThan(40 + 32);
  expect(codecsUsed(broker).slice(firstCompressed)).not.toContain(0);
});
