import { Admin } from '@tailrace/admin';
import { Consumer, DEAD_LETTER_HEADERS } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { afterAll, expect, test, vi } from 'vitest';
import { begin } from './transactions.fixture.js';

const cluster = await startCluster();
const { brokers } = cluster;
const admin = new Admin({ brokers });
const producer = new Producer({ brokers });
let topicCount = 0;
afterAll(async () => {
  await Promise.all([admin.close(), producer.close()]);
  await cluster.close();
});

async function topicWith(records = [], spec = {}) {
  const { name } = await admin.createTopic({ name: `topic-${++topicCount}`, ...spec });
  await producer.sendMany(name, records);
  return name;
}

async function recordsOf(topic) {
  await using consumer = new Consumer({ brokers, topics: [topic] });
  const records = [];
  for await (const batch of consumer.batches({ untilEnd: true })) records.push(...batch);
  return records.map(({ key, value, headers, timestamp }) => ({ key, value, headers, timestamp }));
}

const valuesOf = async (topic) => (await recordsOf(topic)).map(({ value }) => `${value}`);
const death = (source) =>
  Object.values(DEAD_LETTER_HEADERS).map((key) => ({
    key,
    value: key === DEAD_LETTER_HEADERS.topic ? source : '0',
  }));
const letter = (value, source = 'orders') => ({ value, headers: death(source) });

test('what run gave up on comes back byte for byte, with the headers of an earlier death', async () => {
  const own = [
    { key: 'h', value: null },
    { key: 'h', value: Buffer.from([0xff, 0]) },
  ];
  const source = await topicWith([
    { key: Buffer.from([0xfe]), value: Buffer.from([0, 0xc3]), headers: own, timestamp: 5 },
    { key: '', value: null, timestamp: 0 },
    { key: null, value: '', headers: [...death('elsewhere'), ...own], timestamp: 7 },
    { key: 'twice', value: 'v', headers: death('elsewhere'), timestamp: 9 },
  ]);
  const [from, to] = [await topicWith(), await topicWith()];
  const worker = new Consumer({ brokers, topics: [source], group: 'failing' });
  const running = worker.run(() => Promise.reject(new Error('no')), { retries: 0, deadLetterTopic: from });
  await vi.waitFor(async () => expect(await recordsOf(from)).toHaveLength(4), { timeout: 20_000 });
  await worker.close();
  await running;

  expect(await admin.replayDeadLetters({ from, to, sourceTopic: source })).toMatchObject({
    replayedCount: 4,
  });
  expect(await recordsOf(to)).toEqual(await recordsOf(source));
});

test('a replay stops at the end that it began with, and the next goes on from there unless it starts over', async () => {
  const first = Array.from({ length: 12_000 }, (_, index) => `${index}`);
  const [from, to] = [await topicWith(first.map((value) => letter(value))), await topicWith()];
  let late: Promise<unknown>;
  const onProgress = () => {
    late ??= producer.sendMany(from, [{ value: 'plain' }]);
  };
  expect(await admin.replayDeadLetters({ from, to }, { onProgress })).toEqual({
    group: `replay:${from}:${to}`,
    replayedCount: 12_000,
    skippedCount: 0,
  });
  await late;
  expect(await admin.replayDeadLetters({ from, to })).toMatchObject({ replayedCount: 1 });
  expect(await admin.replayDeadLetters({ from, to })).toMatchObject({ replayedCount: 0 });
  await admin.replayDeadLetters({ from, to, startOver: true });
  expect(await valuesOf(to)).toEqual([...first, 'plain', ...first, 'plain']);
});

test('replays with and without a filter neither repeat nor lose a letter', async () => {
  const from = await topicWith([letter('a1', 'a'), letter('b1', 'b'), letter('c1', 'c')], { partitions: 2 });
  const to = await topicWith();
  expect(await admin.replayDeadLetters({ from, to, sourceTopic: 'a' })).toMatchObject({
    replayedCount: 1,
    skippedCount: 2,
  });
  await producer.sendMany(from, [letter('a2', 'a')]);
  await admin.replayDeadLetters({ from, to });
  await producer.sendMany(from, [letter('b2', 'b')]);
  await admin.replayDeadLetters({ from, to, sourceTopic: 'b' });
  await admin.replayDeadLetters({ from, to, sourceTopic: 'a' });
  expect((await valuesOf(to)).sort()).toEqual(['a1', 'a2', 'b1', 'b2', 'c1']);
});

test('a letter that the destination refuses is named, and is not committed', async () => {
  const large = 'x'.repeat(2000);
  const from = await topicWith([letter('small'), letter(large)]);
  const to = await topicWith([], { config: { 'max.message.bytes': 1024 } });
  await expect(admin.replayDeadLetters({ from, to })).rejects.toMatchObject({
    code: 'RECORD_TOO_LARGE',
    message: expect.stringContaining(`Offset 1 of ${from}/0`),
  });
  await admin.alterTopic(to, { config: { 'max.message.bytes': null } });
  await admin.replayDeadLetters({ from, to });
  expect(await valuesOf(to)).toEqual(['small', large]);
});

test('an aborted replay has committed what it sent', async () => {
  const values = Array.from({ length: 12_000 }, (_, index) => `${index}`);
  const [from, to] = [await topicWith(values.map((value) => letter(value))), await topicWith()];
  const stop = new AbortController();
  await expect(
    admin.replayDeadLetters({ from, to }, { signal: stop.signal, onProgress: () => stop.abort() }),
  ).rejects.toMatchObject({ name: 'AbortError' });
  expect((await admin.replayDeadLetters({ from, to })).replayedCount).toBeGreaterThan(0);
  expect(await valuesOf(to)).toEqual(values);
});

test('a missing destination and the source itself are refused, and the longest names are taken', async () => {
  const [from, to] = [
    await topicWith([letter('a')], { name: 'f'.repeat(249) }),
    await topicWith([], { name: 't'.repeat(249) }),
  ];
  await expect(admin.replayDeadLetters({ from, to: 'missing' })).rejects.toMatchObject({
    code: 'UNKNOWN_TOPIC',
  });
  await expect(admin.replayDeadLetters({ from, to: from })).rejects.toMatchObject({
    code: 'INVALID_ARGUMENT',
  });
  expect(await admin.replayDeadLetters({ from, to })).toMatchObject({ replayedCount: 1 });
});

test('a replay sends only committed letters, and leaves no lag behind the last', async () => {
  const [from, to] = [await topicWith(), await topicWith()];
  const holding = (value) => begin(brokers, value, (tx) => tx.sendMany(from, [letter(value)]));
  await (await holding('aborted')).abort();
  await (await holding('committed')).commit();
  const open = await holding('open');
  await (await holding('last')).abort();
  expect(await admin.replayDeadLetters({ from, to })).toMatchObject({ replayedCount: 1, skippedCount: 0 });
  await open.commit();
  const { group } = await admin.replayDeadLetters({ from, to });
  expect(await valuesOf(to)).toEqual(['committed', 'open']);
  expect(await admin.describeGroup(group)).toMatchObject({ lag: 0 });

  await (await holding('alone')).abort();
  expect(await admin.replayDeadLetters({ from, to })).toMatchObject({ replayedCount: 0 });
  expect(await admin.describeGroup(group)).toMatchObject({ lag: 0 });
});
