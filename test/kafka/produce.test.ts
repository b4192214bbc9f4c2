import {
  BatchField,
  batchChecksum,
  buildBatch,
  COMPRESSIONS,
  readRecords,
  writeInt64,
} from '@tailrace/records';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { batchOf, errorOf, type Rig, startRig } from './data.fixture.js';

let rig: Rig;
beforeAll(async () => {
  rig = await startRig();
});
afterAll(() => rig.close());

function edited(batch, edit) {
  edit(batch);
  batch.writeInt32BE(batch.length - BatchField.leaderEpoch, BatchField.length);
  batch.writeUInt32BE(batchChecksum(batch), BatchField.crc);
  return batch;
}

const withByte = (at, value) => batchOf(['value']).fill(value, at, at + 1);
const withAttributes = (bits) =>
  edited(batchOf(['a']), (batch) => batch.writeInt16BE(bits, BatchField.attributes));
const unsetMaxTimestamp = (batch) => writeInt64(batch, BatchField.maxTimestamp, -1);
const timed = (compression) =>
  buildBatch(
    [5, 9, 7].map((timestamp) => ({ value: 'v', timestamp })),
    { compression },
  );

test.each(COMPRESSIONS)('a batch in %s comes back byte for byte', async (compression) => {
  const topic = await rig.topic();
  const batch = timed(compression);
  expect(await rig.client.produce(topic, batch)).toMatchObject({
    errorCode: 0,
    baseOffset: 0,
    logStartOffset: 0,
  });
  const [{ records }] = await rig.client.fetch(topic, [0]);
  expect(records.subarray(BatchField.magic)).toEqual(batch.subarray(BatchField.magic));
});

function xerial() {
  const raw = timed('snappy');
  const framing = Buffer.from('82534e4150505900' + '00000001' + '00000001' + '00000000', 'hex');
  framing.writeInt32BE(raw.length - 61, 16);
  return Buffer.concat([raw.subarray(0, 61), framing, raw.subarray(61)]);
}

test.each([...COMPRESSIONS.map((codec) => [codec, timed(codec)]), ['xerial snappy', xerial()]])(
  'an unset greatest timestamp is filled in, in %s',
  async (_, batch) => {
    const topic = await rig.topic();
    await rig.client.produce(topic, edited(batch, unsetMaxTimestamp));
    expect(await rig.client.offsetAt(topic, 8)).toMatchObject({ offset: 1, timestamp: 9 });
    expect(readRecords((await rig.client.fetch(topic, [0]))[0].records)).toHaveLength(3);
  },
);

test('each kind of bad batch has its code, and nothing is stored', async () => {
  const topic = await rig.topic({ config: { 'max.message.bytes': '1024' } });
  const damagedAndUnset = edited(batchOf(['value']), unsetMaxTimestamp).fill(0, 68, 69);
  const cases = [
    ['INVALID_RECORD', null],
    ['INVALID_RECORD', batchOf(['a']).subarray(0, 65)],
    ['INVALID_RECORD', Buffer.concat([batchOf(['a']), batchOf(['b'])])],
    ['INVALID_RECORD', withByte(BatchField.magic, 1)],
    ['INVALID_RECORD', withAttributes(0x20)],
    ['TRANSACTIONAL_ID_AUTHORIZATION_FAILED', withAttributes(0x10)],
    ['CORRUPT_MESSAGE', withByte(68, 0)],
    ['CORRUPT_MESSAGE', damagedAndUnset],
    ['MESSAGE_TOO_LARGE', batchOf(['x'.repeat(1024)])],
    ['UNSUPPORTED_COMPRESSION_TYPE', timed('zstd'), { version: 6 }],
    ['INVALID_REQUIRED_ACKS', batchOf(['a']), { acks: 2 }],
    ['UNKNOWN_TOPIC_OR_PARTITION', batchOf(['a']), { index: 1 }],
    ['UNKNOWN_TOPIC_ID', batchOf(['a']), { version: 13 }],
  ];
  const results = await Promise.all(
    cases.map(([, batch, options]) => rig.client.produce(topic, batch, options)),
  );
  expect(results.map((result) => [errorOf(result), result.baseOffset])).toEqual(
    cases.map(([name]) => [name, -1]),
  );
  expect((await rig.client.offsetAt(topic, -1)).offset).toBe(0);
});

test('a request of 16 MiB, by topic id, with no time to wait, is stored', async () => {
  const { topicId } = await rig.client.describe(await rig.topic({ partitions: 17 }));
  const records = batchOf([Buffer.alloc(1_000_000)]);
  const partitionData = Array.from({ length: 17 }, (_, index) => ({ index, records }));
  const { responses } = await rig.client.call('Produce', {
    acks: -1,
    timeoutMs: 0,
    topicData: [{ topicId, partitionData }],
  });
  expect(responses[0].partitionResponses.map(errorOf)).toEqual(Array(17).fill('NONE'));
});

describe('an idempotent producer', () => {
  const init = (request = {}) => rig.client.call('InitProducerId', { transactionTimeoutMs: 1, ...request });
  const sender =
    (client, topic, producerId = 7) =>
    async (producerEpoch, baseSequence, values = ['a', 'b']) => {
      const result = await client.produce(
        topic,
        batchOf(values, { producerId, producerEpoch, baseSequence }),
      );
      return result.errorCode === 0 ? result.baseOffset : errorOf(result);
    };

  test('gets a new id each time', async () => {
    const first = await init();
    const second = await init({ producerId: first.producerId, producerEpoch: 0 });
    expect([first.producerEpoch, second.producerEpoch]).toEqual([0, 0]);
    expect(second.producerId).toBeGreaterThan(first.producerId);
    expect(errorOf(await init({ producerId: 1 }))).toBe('INVALID_REQUEST');
  });

  test('has its retries recognized, its gaps refused, and may raise its epoch from sequence 0', async () => {
    const send = sender(rig.client, await rig.topic(), (await init()).producerId);
    const GAP = 'OUT_OF_ORDER_SEQUENCE_NUMBER';
    expect(await Promise.all([send(0, 2), send(0, 0), send(0, 2), send(0, 0), send(0, 6)])).toEqual([
      GAP,
      0,
      2,
      0,
      GAP,
    ]);
    expect(await Promise.all([send(1, 4), send(1, 0), send(0, 4)])).toEqual([
      GAP,
      4,
      'INVALID_PRODUCER_EPOCH',
    ]);
  });

  test('whose state has expired goes on, across the wrap of sequences, but not from behind a refused batch', async () => {
    const own = await startRig({ storage: { producerExpiryMs: 1000, retentionIntervalMs: 50 } });
    const topic = await own.topic({ config: { 'max.message.bytes': '1024' } });
    const send = sender(own.client, topic);
    await send(0, 0);
    await vi.waitFor(async () => expect(await send(0, 2 ** 31 - 1)).toBe(2), {
      timeout: 20_000,
      interval: 100,
    });
    expect(await send(0, 1)).toBe(4);

    const other = sender(own.client, topic, 8);
    expect(await Promise.all([other(0, 0, ['x'.repeat(1024)]), other(0, 1), other(0, 0)])).toEqual([
      'MESSAGE_TOO_LARGE',
      'OUT_OF_ORDER_SEQUENCE_NUMBER',
      6,
    ]);
    await own.close();
  });
});
