import { partitionOfKey } from '@tailrace/records';
import { expect, test } from 'vitest';
import { batchesOf, numbered, simulate } from './model-broker.fixture.js';
import { SendError, SendManyError } from './send-error.js';

const recordsOf = (...values) => values.map((value) => ({ value }));
const caught = (promise) => promise.catch((error) => error);

test.each(['unknown', 'known'])(
  'a conflict fails only its own send, and uses no sequence number, when the routes are %s',
  async (routes) => {
    const { broker, run, send } = await simulate({ partitions: 2 });
    if (routes === 'known') await run(send('other', { partition: 1 }));
    const at = (value, expectedOffset = undefined) => send(value, { partition: 0, expectedOffset });
    const results = await run(
      Promise.all([at('a'), at('b', 1), at('late', 1), at('early', 9), at('c'), at('d', 3)]),
    );

    const conflict = { code: 'OFFSET_CONFLICT', endOffset: 2, mayHaveBeenWritten: false };
    expect(results).toMatchObject([
      { offset: 0 },
      { offset: 1 },
      conflict,
      conflict,
      { offset: 2 },
      { offset: 3 },
    ]);
    expect(results[2]).toBeInstanceOf(SendError);
    expect(results[2].message).toContain('t/0 ends at offset 2, not at the expected 1');
    expect(broker.values('t')).toEqual(['a', 'b', 'c', 'd']);
    const sent = batchesOf(broker).filter(({ partition }) => partition === 0);
    expect(sent.map(({ baseSequence }) => baseSequence)).toEqual([0, 1, 2, 2, 2, 3]);
    expect(sent.map(({ producerEpoch }) => producerEpoch)).toEqual([0, 0, 0, 0, 0, 0]);
  },
);

test('a conditional batch is alone in flight, whatever surrounds it', async () => {
  const { broker, run, send } = await simulate({ batchBytes: 1 });
  broker.replyDelayMs = () => 100;
  await run(Promise.all([send('a'), send('b'), send('c', { expectedOffset: 2 }), send('d'), send('e')]));
  const startMs = broker.requests[0].atMs;
  expect(broker.requests.map(({ atMs }) => Math.round((atMs - startMs) / 100))).toEqual([0, 0, 1, 2, 2]);
});

test('neither it nor the batch before it lingers', async () => {
  const { simulation, send } = await simulate({ lingerMs: 60_000 });
  const sent = Promise.all([send('a'), send('b', { expectedOffset: 1 })]);
  expect(await simulation.run(sent, 1000)).toMatchObject([{ offset: 0 }, { offset: 1 }]);
});

test('a retry of a batch that was stored succeeds', async () => {
  const { broker, run, send } = await simulate();
  const faults = [{ hide: 'NOT_LEADER' }];
  broker.fault = () => faults.shift();
  expect(await run(send('a', { expectedOffset: 0 }))).toMatchObject({ offset: 0 });
  expect(broker.values('t')).toEqual(['a']);
  expect(broker.requests).toHaveLength(2);
});

test.each([
  { expectedOffset: 0, mayHaveBeenWritten: false, next: { producerEpoch: 0, baseSequence: 1 } },
  { expectedOffset: 5, mayHaveBeenWritten: true, next: { producerEpoch: 1, baseSequence: 0 } },
])(
  'after an attempt in doubt, numbers are reused only if it can never land (expecting $expectedOffset)',
  async ({ expectedOffset, mayHaveBeenWritten, next }) => {
    const { broker, run, send } = await simulate();
    await run(send('a'));
    const faults = [{ refuse: 'TIMEOUT' }];
    broker.fault = () => faults.shift();
    expect(await run(Promise.all([send('b', { expectedOffset }), send('c')]))).toMatchObject([
      { code: 'OFFSET_CONFLICT', endOffset: 1, mayHaveBeenWritten },
      { offset: 1 },
    ]);
    expect(batchesOf(broker).at(-1)).toMatchObject(next);
  },
);

test('sendMany writes one batch, past batchBytes, or nothing', async () => {
  const { broker, producer, run } = await simulate({ partitions: 3, batchBytes: 100, compression: 'gzip' });
  const append = (expectedOffset) =>
    producer.sendMany('t', recordsOf(...numbered(2000)), { partition: 2, expectedOffset });
  const receipts = await run(append(0));
  expect([...receipts]).toEqual(numbered(2000).map((_, offset) => ({ topic: 't', partition: 2, offset })));
  expect(batchesOf(broker)).toMatchObject([{ recordCount: 2000 }]);

  const error = await run(caught(append(0)));
  expect(error).toBeInstanceOf(SendManyError);
  expect(error).toMatchObject({ code: 'OFFSET_CONFLICT', endOffset: 2000, mayHaveBeenWritten: false });
  expect(broker.values('t', 2)).toEqual(numbered(2000));
});

test('a key or a partitioner names the partition too', async () => {
  const byKey = await simulate({ partitions: 5 });
  const keyed = byKey.producer.sendMany('t', [{ key: 'k' }, { key: 'k' }], { expectedOffset: 0 });
  expect((await byKey.run(keyed)).at(1)).toMatchObject({ partition: partitionOfKey('k', 5), offset: 1 });
  const { run, send } = await simulate({ partitions: 5, partitioner: () => 4 });
  expect(await run(send('a', { expectedOffset: 0 }))).toMatchObject({ partition: 4 });
});

test("sendMany's partition is for the records that name none", async () => {
  const { producer, run } = await simulate({ partitions: 3 });
  const receipts = await run(producer.sendMany('t', [{ key: 'a' }, { partition: 0 }], { partition: 2 }));
  expect([...receipts]).toMatchObject([{ partition: 2 }, { partition: 0 }]);
});

const big = 'x'.repeat(600);
test.each([
  ['INVALID_ARGUMENT', /needs a partition or a key/, recordsOf('a'), {}],
  ['INVALID_ARGUMENT', /must share a partition/, [{}, { partition: 1 }], { partition: 0 }],
  ['INVALID_ARGUMENT', /at least one record/, [], { partition: 0 }],
  ['INVALID_ARGUMENT', /Both sendMany and a record/, [{ expectedOffset: 0 }], { partition: 0 }],
  ['INVALID_ARGUMENT', /A record must be an object/, [{}, null], { partition: 0 }],
  ['INVALID_ARGUMENT', /value/, recordsOf('a', 5), { partition: 0 }],
  ['INVALID_ARGUMENT', /expectedOffset must be a whole number/, [{}], { expectedOffset: -1 }],
  ['RECORD_TOO_LARGE', /must fit one batch.*max.message.bytes/, recordsOf(big, big), { partition: 0 }],
  ['UNKNOWN_PARTITION', /7/, recordsOf('a'), { partition: 7 }],
])(
  '%s %s refuses all of a conditional sendMany, and keeps no memory',
  async (code, message, records, options) => {
    const { broker, producer, run } = await simulate({
      partitions: 2,
      maxMessageBytes: 1000,
      bufferBytes: 1024,
    });
    for (let round = 0; round < 3; round++) {
      const error = await run(caught(producer.sendMany('t', records, { expectedOffset: 0, ...options })));
      expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
    }
    await run(producer.ready());
    expect(broker.requests).toEqual([]);
  },
);

test('a bad expectedOffset, or acks that do not wait for the commit, are refused', async () => {
  const { run, send } = await simulate({ acks: 'leader' });
  expect((await run(send('a', { expectedOffset: 0 }))).message).toContain("acks must be 'all'");
  expect((await run(send('a', { expectedOffset: null }))).message).toContain('must be a whole number');
});
