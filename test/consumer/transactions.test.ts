import { Admin } from '@tailrace/admin';
import { type Cluster, startCluster } from '@tailrace/embedded';
import { deferred } from '@tailrace/platform';
import { Producer } from '@tailrace/producer';
import { serdes } from '@tailrace/serde';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { consumerOf, numbered, numbersOf, outcomeOf, range, readToEnd, write } from './topics.fixture.js';

const PATIENTLY = { timeout: 20_000, interval: 10 };
let cluster: Cluster;
let admin: Admin;
let topicCount = 0;

beforeAll(async () => {
  cluster = await startCluster();
  admin = new Admin({ brokers: cluster.brokers });
});

afterAll(async () => {
  await admin.close();
  await cluster.close();
});

async function newTopic(options = {}) {
  const name = `topic-${++topicCount}`;
  await admin.createTopic({ name, partitions: 1, ...options });
  return name;
}

function producerOf(options = {}) {
  const producer = new Producer({ brokers: cluster.brokers, ...options });
  onTestFinished(() => producer.close());
  return producer;
}

const numbersIn = async (topic, options) => numbersOf(await readToEnd(consumerOf(cluster, topic, options)));
const committedBy = async (consumer) => (await consumer.committed()).map(({ offset }) => offset);

describe('reading', () => {
  /** 0 and 1 aborted, a marker, 2 and 3 committed, a marker, 4 aborted, a marker: eight offsets. */
  async function mixedTopic() {
    const topic = await newTopic();
    const producer = producerOf({ transactionalId: topic });
    const abort = (records) =>
      expect(
        producer.transaction(async (tx) => {
          await tx.sendMany(topic, records);
          throw new Error('no');
        }),
      ).rejects.toThrow('no');
    await abort(numbered(0, 2));
    await producer.transaction((tx) => tx.sendMany(topic, numbered(2, 4)));
    await abort(numbered(4, 5));
    return { topic, producer };
  }

  test('markers are never shown, and aborted records only on request, wherever the read starts', async () => {
    const { topic } = await mixedTopic();
    expect(await numbersIn(topic)).toEqual([2, 3]);
    expect(await numbersIn(topic, { maxPartitionBytes: 1, from: { offset: 1 } })).toEqual([2, 3]);
    expect(await numbersIn(topic, { from: { offset: 4 } })).toEqual([3]);
    expect(await numbersIn(topic, { isolation: 'uncommitted' })).toEqual(range(0, 5));
  });

  test.each(['records', 'run'])(
    'an idle group that uses %s commits past what it is not shown',
    async (way) => {
      const { topic } = await mixedTopic();
      const member = consumerOf(cluster, topic, { group: topic });
      void (way === 'run' ? member.run(() => {}) : outcomeOf(member.records()));
      await vi.waitFor(async () => expect(await committedBy(member)).toEqual([8]), PATIENTLY);
    },
  );

  test('latest and untilEnd stop short of an open transaction, which is read once it commits', async () => {
    const { topic, producer } = await mixedTopic();
    const latest = consumerOf(cluster, topic, { from: 'latest' });
    const sought = consumerOf(cluster, topic);
    await producer.transaction(async (tx) => {
      await tx.sendMany(topic, numbered(5, 6));
      await write(cluster, topic, [numbered(6, 7)]);
      expect(await numbersIn(topic)).toEqual([2, 3]);
      expect(await numbersIn(topic, { isolation: 'uncommitted' })).toEqual(range(0, 7));
      await sought.seek({ topic }, 'latest');
      expect(await readToEnd(latest)).toEqual([]);
    });
    expect(numbersOf(await readToEnd(latest))).toEqual([5, 6]);
    expect(numbersOf(await readToEnd(sought))).toEqual([5, 6]);
  });

  test('writers that read on after each conflict count without a gap, on an empty partition or behind markers', async () => {
    for (const [topic, earlier] of [
      [await newTopic(), []],
      [(await mixedTopic()).topic, [2, 3]],
    ]) {
      const place = { topic, partition: 0 };
      async function appendCount() {
        const [consumer, producer] = [consumerOf(cluster, topic), producerOf()];
        for (let count = 0; ; ) {
          count += (await readToEnd(consumer)).length;
          const expectedOffset = await consumer.position(place);
          try {
            return await producer.send({ ...place, value: String(count), expectedOffset });
          } catch (error) {
            if (error.code !== 'OFFSET_CONFLICT') throw error;
          }
        }
      }
      await Promise.all(range(0, 3).map(appendCount));
      expect(await numbersIn(topic)).toEqual([...earlier, ...range(earlier.length, earlier.length + 3)]);
    }
  });

  test("a batch's nextOffset passes what is hidden behind it, and never a record that is still to come", async () => {
    const { topic } = await mixedTopic();
    const nextOffsets = async (options) =>
      (await outcomeOf(consumerOf(cluster, topic, options).batches({ untilEnd: true }))).batches.map(
        ({ nextOffset }) => nextOffset,
      );
    const onlyTwo = serdes.json((number) => {
      if (number !== 2) throw new Error('not two');
      return number;
    });
    expect(await nextOffsets()).toEqual([8]);
    expect(await nextOffsets({ maxRecords: 1 })).toEqual([4, 5]);
    expect(await nextOffsets({ serde: { value: onlyTwo } })).toEqual([4]);
  });
});

test("a manual loop's offsets commit with its transactions, and the next loop starts at those that did", async () => {
  const [topic, out] = await Promise.all([newTopic(), newTopic()]);
  await write(cluster, topic, [numbered(0, 6)]);
  const consumer = consumerOf(cluster, topic, { group: topic, maxRecords: 2 });
  const producer = producerOf({ transactionalId: topic });
  const loop = () => consumer.batches({ commit: 'manual', untilEnd: true });
  const copy = (batch, { fails = false } = {}) =>
    producer.transaction(async (tx) => {
      await tx.sendMany(out, batch);
      await tx.commitOffsets(consumer.offsets());
      if (fails) throw new Error('no');
    });

  for await (const batch of loop()) {
    await copy(batch);
    break;
  }
  for await (const batch of loop()) {
    await expect(copy(batch, { fails: true })).rejects.toThrow('no');
    break;
  }
  for await (const _ of consumer.batches()) {
    expect(() => consumer.offsets()).toThrow("commit: 'manual'");
    break;
  }
  for await (const batch of loop()) await copy(batch);
  expect(await numbersIn(out)).toEqual(range(0, 6));
  expect(await committedBy(consumer)).toEqual([6]);
});

describe('exactlyOnce', () => {
  const ONCE = { exactlyOnce: true, untilEnd: true, backoffMs: 1 };

  async function setUp(count, outOptions = {}) {
    const [topic, out] = await Promise.all([newTopic(), newTopic(outOptions)]);
    await write(cluster, topic, [range(0, count).map((n) => ({ key: `k${n}`, value: String(n) }))]);
    return { topic, out, worker: consumerOf(cluster, topic, { group: topic }) };
  }

  test("output and dead letters keep the input's order, without what failed attempts sent", async () => {
    const { out, worker } = await setUp(300);
    const dead = await newTopic();
    await worker.run(
      async ({ offset }, { send, attempt }) => {
        send({ topic: out, value: offset });
        await new Promise((resolve) => setTimeout(resolve, offset % 5));
        if (offset % 50 === 7 || (offset % 3 === 0 && attempt === 1)) throw new Error('no');
        send({ topic: out, value: offset + 0.5 });
      },
      { ...ONCE, concurrency: 32, retries: 1, deadLetterTopic: dead, outputSerde: { value: serdes.json() } },
    );
    const isDead = (n) => n % 50 === 7;
    expect(await numbersIn(out)).toEqual(range(0, 300).flatMap((n) => (isDead(n) ? [] : [n, n + 0.5])));
    expect(await numbersIn(dead)).toEqual(range(0, 300).filter(isDead));
    expect(await committedBy(worker)).toEqual([300]);
  });

  test('send copies its record, and is refused once its handler has ended', async () => {
    const { out, worker } = await setUp(2);
    const bytes = Buffer.alloc(1);
    let lastSend = null;
    await worker.run(({ value }, { send }) => {
      value.copy(bytes);
      send({ topic: out, key: bytes, value: bytes, headers: { h: bytes }, timestamp: 5 });
      bytes.fill('x');
      lastSend = send;
    }, ONCE);
    const copies = ['0', '1'].map((text) => Buffer.from(text));
    expect(await readToEnd(consumerOf(cluster, out))).toMatchObject(
      copies.map((value) => ({ key: value, value, headers: [{ key: 'h', value }], timestamp: 5 })),
    );
    expect(() => lastSend({ topic: out, value: 'late' })).toThrow('after its handler had ended');
  });

  test.each([
    ['UNKNOWN_TOPIC', { topic: 'missing' }],
    ['UNKNOWN_PARTITION', { partition: 9 }],
    ['RECORD_TOO_LARGE', { value: Buffer.alloc(5000) }],
    ['INVALID_ARGUMENT', { key: null }],
    ['INVALID_ARGUMENT', { value: {} }],
    ['INVALID_ARGUMENT', { expectedOffset: 1 }],
  ])('output that fails with %s counts against its record alone', async (code, fault) => {
    const config = { 'max.message.bytes': '4096', 'cleanup.policy': 'compact' };
    const { out, worker } = await setUp(3, { config });
    const running = worker.run(
      ({ key, value, offset }, { send }) => send({ topic: out, key, value, ...(offset === 1 && fault) }),
      { ...ONCE, retries: 0 },
    );
    await expect(running).rejects.toMatchObject({ code: 'HANDLER_FAILED', offset: 1, cause: { code } });
    expect(await numbersIn(out)).toEqual([0]);
    expect(await committedBy(worker)).toEqual([1]);
  });

  test('output behind an unfinished record stays within the buffer, and a close commits none of it', async () => {
    const { topic, out, worker } = await setUp(30);
    const options = { ...ONCE, concurrency: 2, bufferBytes: 1024 * 1024 };
    const copy = ({ value }, { send }) => send({ topic: out, value: String(value).padEnd(50_000) });
    let handledCount = 0;
    const running = worker.run((record, context) => {
      if (record.offset === 1)
        return new Promise((resolve) => context.signal.addEventListener('abort', resolve));
      handledCount++;
      return copy(record, context);
    }, options);
    await vi.waitFor(async () => expect(await committedBy(worker)).toEqual([1]), PATIENTLY);
    await expect(worker.commit({ topic, partition: 0, offset: 20 })).rejects.toThrow(
      'during an exactlyOnce run',
    );
    await worker.close({ drainMs: 0 });
    await running;
    expect(handledCount).toBeGreaterThan(1);
    expect(handledCount).toBeLessThan(10);
    expect(await numbersIn(out)).toEqual([0]);

    const failFirstAttempt = (record, context) => {
      if (record.offset % 20 === 1 && context.attempt === 1) throw new Error('no');
      copy(record, context);
    };
    await consumerOf(cluster, topic, { group: topic }).run(failFirstAttempt, options);
    expect(await numbersIn(out)).toEqual(range(0, 30));
  });

  test('what was finished before a seek keeps its output', async () => {
    const { topic, out, worker } = await setUp(6);
    const reached = deferred();
    const running = worker.run(
      async ({ value, offset }, { send, signal }) => {
        send({ topic: out, value });
        // The first transaction starts at once, and the next not until the regular commit.
        if (offset === 1) await new Promise((resolve) => setTimeout(resolve, 1));
        if (offset !== 2) return;
        reached.resolve();
        await new Promise((resolve) => signal.addEventListener('abort', resolve));
      },
      { exactlyOnce: true },
    );
    await reached.promise;
    await worker.seek({ topic }, { offset: 4 });
    await vi.waitFor(async () => expect(await committedBy(worker)).toEqual([6]), PATIENTLY);
    await worker.close();
    await running;
    expect(await numbersIn(out)).toEqual([0, 1, 4, 5]);
  });

  test('it needs a group, and send and outputSerde need it', async () => {
    const { topic, out, worker } = await setUp(1);
    await expect(consumerOf(cluster, topic).run(() => {}, ONCE)).rejects.toThrow('exactlyOnce needs a group');
    await expect(worker.run(() => {}, { outputSerde: {} })).rejects.toThrow(
      'needs the run option exactlyOnce',
    );
    await expect(worker.run((_, { send }) => send({ topic: out }), { retries: 0 })).rejects.toThrow(
      'send needs the run option exactlyOnce',
    );
  });
});
