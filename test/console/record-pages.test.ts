import { Admin } from '@tailrace/admin';
import { startConsole } from '@tailrace/console';
import { Consumer } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import fc from 'fast-check';
import pino from 'pino';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { range } from '../consumer/topics.fixture.js';

const cluster = await startCluster();
const { brokers } = cluster;
const served = await startConsole({
  host: '127.0.0.1',
  port: 0,
  cluster: { brokers },
  authenticates: false,
  logger: pino({ level: 'silent' }),
});
const admin = new Admin({ brokers });
const producer = new Producer({ brokers });
const transactional = new Producer({ brokers, transactionalId: 'pages' });
afterAll(async () => {
  await Promise.all([served.close(), admin.close(), producer.close(), transactional.close()]);
  await cluster.close();
});

async function page(query) {
  const headers = { origin: served.url, 'content-type': 'application/json' };
  const answer = await fetch(`${served.url}/api/records/page`, {
    method: 'POST',
    headers,
    body: JSON.stringify(query),
  });
  const body = await answer.json();
  return { ...body, values: body.records?.map(({ value }) => value && atob(value.base64)) };
}

async function everyPage(query) {
  const pages = [await page(query)];
  while (pages.at(-1).offsets.beyond > 0)
    pages.push(await page({ ...query, from: { bookmark: pages.at(-1).end } }));
  return pages;
}

const valuesOf = async (query) => (await everyPage(query)).flatMap(({ values }) => values);

async function topicWith(name, records, spec = {}) {
  await admin.createTopic({ name, ...spec });
  await producer.sendMany(name, records);
  return name;
}

async function abort(topic, records) {
  const failing = transactional.transaction(async (tx) => {
    await tx.sendMany(topic, records);
    throw new Error('Aborted.');
  });
  await expect(failing).rejects.toThrow('Aborted.');
}

test('pages give each match once, each partition in its order, and all by time where timestamps rise', async () => {
  let topicCount = 0;
  const cases = fc.record({
    written: fc.array(
      fc.record({ partition: fc.nat(4), timestamp: fc.nat(30), key: fc.constantFrom('a', 'b') }),
      {
        minLength: 1,
        maxLength: 60,
        size: 'max',
      },
    ),
    isRising: fc.boolean(),
    direction: fc.constantFrom('forward', 'backward'),
    isFiltered: fc.boolean(),
    count: fc.integer({ min: 3, max: 12 }),
  });
  await fc.assert(
    fc.asyncProperty(cases, async ({ written, isRising, direction, isFiltered, count }) => {
      const byTime = (a, b) => a.timestamp - b.timestamp || a.partition - b.partition;
      const records = (isRising ? written.toSorted(byTime) : written).map((each, index) => ({
        ...each,
        value: `${index}`,
      }));
      const topic = await topicWith(`merged-${++topicCount}`, records, { partitions: 6 });
      const filter = isFiltered ? { text: 'A', part: 'key' } : undefined;
      const values = await valuesOf({ topic, direction, count, filter });
      const got = (direction === 'forward' ? values : values.toReversed()).map((value) => records[value]);
      const wanted = records.filter(({ key }) => !isFiltered || key === 'a');
      const byPartition = (a, b) => a.partition - b.partition;
      expect(got.toSorted(byPartition)).toEqual(wanted.toSorted(byPartition));
      if (isRising) expect(got).toEqual(wanted);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test('a scan stops at its budget, says how far it looked, and goes on from there', async () => {
  const topic = await topicWith(
    'long',
    range(0, 260_000).map((number) => ({ value: number === 7 ? 'needle' : '' })),
  );
  const pages = await everyPage({ topic, direction: 'backward', filter: { text: 'needle', part: 'any' } });
  expect(pages[0]).toMatchObject({ values: [], isCutShort: true });
  expect(pages.at(-1)).toMatchObject({ values: ['needle'], isCutShort: false });
  expect(pages.reduce((sum, { offsets }) => sum + offsets.passed, 0)).toBe(260_000);
});

test('the newest records are found behind a long aborted transaction, and an open one is told of', async () => {
  const topic = await topicWith(
    'aborted',
    range(0, 100_000).map((number) => ({ value: `${number}` })),
  );
  await abort(topic, Array(70_000).fill({ value: 'aborted' }));
  const query = { topic, direction: 'backward', count: 2 };
  await transactional.transaction(async (tx) => {
    await tx.send({ topic, value: 'open' });
    let found = await page(query);
    while (found.values.length === 0) found = await page({ ...query, from: { bookmark: found.end } });
    expect(found).toMatchObject({ values: ['99999', '99998'], heldBackCount: 1 });
    expect((await page({ ...query, isolation: 'uncommitted' })).values).toEqual(['open', 'aborted']);
  });
});

test('pages pass the holes of a compacted topic both ways', async () => {
  const keyOf = (number) => (number % 400 === 0 ? `kept-${number}` : 'replaced');
  const topic = await topicWith(
    'compacted',
    range(0, 1000).map((number) => ({ key: keyOf(number), value: `${number}` })),
  );
  await admin.alterTopic(topic, {
    config: { 'cleanup.policy': 'compact', 'max.compaction.lag.ms': '100ms' },
  });
  const query = { topic, count: 1, direction: 'forward' };
  await expect
    .poll(async () => (await page({ ...query, count: 9 })).values)
    .toEqual(['0', '400', '800', '999']);
  expect(await valuesOf(query)).toEqual(['0', '400', '800', '999']);
  expect(await valuesOf({ ...query, direction: 'backward', from: { offset: 799 } })).toEqual(['400', '0']);
});

test('a tail gives what is new, in added partitions too, and counts what it skips', async () => {
  const topic = await topicWith('tailed', [{ value: 'old' }]);
  const query = { topic, direction: 'backward', count: 2 };
  const { start } = await page(query);
  await admin.alterTopic(topic, { partitions: 2 });
  await producer.sendMany(
    topic,
    range(0, 5).map((number) => ({ partition: 1, value: `${number}` })),
  );
  const next = await page({ ...query, floor: start });
  expect(next).toMatchObject({ values: ['4', '3'], offsets: { beyond: 3 } });
  expect((await page({ ...query, floor: next.start })).values).toEqual([]);
});

test('pages of 500 partitions are exact, read from few of them, and make no group', async () => {
  const records = range(0, 1000).map((time) => ({
    partition: (time * 7) % 500,
    timestamp: time,
    value: `${time}`,
  }));
  const topic = await topicWith('wide', records, { partitions: 500 });
  const seeks = vi.spyOn(Consumer.prototype, 'seekMany');
  onTestFinished(() => seeks.mockRestore());
  const readCount = () => seeks.mock.calls.flatMap(([positions]) => positions).length;

  for (const direction of ['backward', 'forward']) {
    const wanted = direction === 'forward' ? records : records.toReversed();
    let from: unknown;
    for (const first of range(0, 9).map((number) => number * 10)) {
      seeks.mockClear();
      const { values, end } = await page({ topic, direction, from, count: 10 });
      expect(values).toEqual(wanted.slice(first, first + 10).map(({ value }) => value));
      // Nothing but a read tells how old a partition's first record is.
      if (from || direction === 'backward')
        expect(readCount()).toSatisfy((count) => count > 0 && count <= 60);
      from = { bookmark: end };
    }
  }
  expect(await admin.listGroups()).toEqual([]);
});

test('a topic that is made again is not ordered by what the old one held', async () => {
  const oldestOf = async (timestamps) => {
    const records = timestamps.map((timestamp, partition) => ({
      partition,
      timestamp,
      value: `${timestamp}`,
    }));
    const { name: topic } = await admin.createTopic({ name: 'remade', partitions: 3 });
    const fresh = new Producer({ brokers });
    await fresh.sendMany(topic, records).finally(() => fresh.close());
    const { values } = await page({ topic, direction: 'forward', count: 1 });
    await admin.deleteTopic(topic);
    return values;
  };
  expect(await oldestOf([10, 20, 30])).toEqual(['10']);
  expect(await oldestOf([3, 2, 1])).toEqual(['1']);
});

test.each([
  [{ topic: 'missing' }, 'UNKNOWN_TOPIC'],
  [{ partition: 9 }, 'UNKNOWN_PARTITION'],
  [{ from: { bookmark: '-1' } }, 'INVALID_ARGUMENT'],
  [{ count: 101 }, 'INVALID_ARGUMENT'],
])('%o is refused', async (query, code) => {
  await admin.createTopic({ name: 'plain', ifNotExists: true });
  expect(await page({ topic: 'plain', direction: 'forward', ...query })).toMatchObject({ code });
});
