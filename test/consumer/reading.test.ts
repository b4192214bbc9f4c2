import { createHash } from 'node:crypto';
import { Admin } from '@tailrace/admin';
import { OffsetLostError } from '@tailrace/consumer';
import { type Cluster, startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { COMPRESSIONS } from '@tailrace/records';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { runProgram } from '../support/programs.js';
import {
  consumerOf,
  numbered,
  numbersOf,
  outcomeOf,
  range,
  readToEnd,
  take,
  write,
} from './topics.fixture.js';

let cluster: Cluster;
let admin: Admin;
let topicCount = 0;

beforeAll(async () => {
  cluster = await startCluster({ size: 2 });
  admin = new Admin({ brokers: cluster.brokers });
});

afterAll(async () => {
  await admin.close();
  await cluster.close();
});

async function topicWith(groups, spec = {}, producerOptions = {}) {
  const name = `topic-${++topicCount}`;
  await admin.createTopic({ name, ...spec });
  await write(cluster, name, groups, producerOptions);
  return name;
}

test('seekMany and until read a range of each partition', async () => {
  const groups = range(0, 3).map((partition) => numbered(0, 20, { partition }));
  const topic = await topicWith(groups, { partitions: 3 });
  const consumer = consumerOf(cluster, topic);
  const at = (partition, offset) => ({ topic, partition, offset });

  await consumer.seekMany([at(0, 5), at(2, 17)]);
  const { records, error } = await outcomeOf(consumer.batches({ until: [at(0, 7), at(2, 20)] }));
  expect(error).toBeUndefined();
  expect(numbersOf(records).sort((a, b) => a - b)).toEqual([5, 6, 17, 18, 19]);

  await expect(consumer.seekMany([at(0, 0), at(1, 21)])).rejects.toMatchObject({
    code: 'OFFSET_OUT_OF_RANGE',
  });
  await consumer.seekMany([]);
  expect((await outcomeOf(consumer.batches({ until: [] }))).records).toEqual([]);
  expect(await consumer.positions()).toEqual([at(0, 7), at(1, 0), at(2, 20)]);
  await expect(consumer.seekMany([null])).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  expect(() => consumer.batches({ until: [at(0, -1)] })).toThrow('The offset must be');
  expect(() => consumer.batches({ until: [at(0, 1)], untilEnd: true })).toThrow(
    'cannot be used with untilEnd',
  );
});

describe('records', () => {
  test.each(COMPRESSIONS)('come back exactly as written under %s', async (compression) => {
    const bytes = (text) => Buffer.from(text.repeat(500));
    const headers = [
      { key: 'h', value: bytes('1') },
      { key: 'h', value: null },
      { key: 'é', value: bytes('') },
    ];
    const written = [
      { key: bytes('k'), value: bytes('v'), headers, timestamp: 5000 },
      { key: null, value: bytes(''), headers: [], timestamp: 0 },
      { key: bytes(''), value: null, headers: [], timestamp: 7 },
    ];
    const topic = await topicWith([written], {}, { compression });
    expect(await readToEnd(consumerOf(cluster, topic))).toEqual(
      written.map((record, offset) => ({ ...record, topic, partition: 0, offset })),
    );
  });

  test('stay valid and in order through many windows of credit', async () => {
    const groups = range(0, 4).map((partition) => numbered(0, 2000, { partition, sizeBytes: 1000 }));
    const topic = await topicWith(groups, { partitions: 4 }, { batchBytes: 16_384 });
    const records = await readToEnd(consumerOf(cluster, topic, { maxBytes: 50_000 }));
    for (const number of range(0, 4)) {
      expect(numbersOf(records.filter(({ partition }) => partition === number))).toEqual(range(0, 2000));
    }
  });

  test.each([
    { name: 'compressed', compression: 'lz4', noiseBytes: 2000 },
    { name: 'uncompressed', compression: 'none', noiseBytes: 2000 },
    { name: 'too random to compress', compression: 'lz4', noiseBytes: 50_000 },
  ])(
    'that are $name stay valid while later ones arrive in reused memory',
    async ({ compression, noiseBytes }) => {
      const valuesOf = (partition, outputLength) =>
        range(0, 40).map((number) =>
          Buffer.alloc(
            50_000,
            createHash('shake128', { outputLength }).update(`${partition}/${number}`).digest(),
          ),
        );
      const values = [valuesOf(0, noiseBytes), valuesOf(1, 25_000)];
      const recordsOf = (partition) => values[partition].map((value) => ({ partition, value }));
      const topic = await topicWith([recordsOf(0)], { partitions: 2 }, { compression });
      await write(cluster, topic, [recordsOf(1)], { compression: 'lz4' });
      await write(cluster, topic, [recordsOf(0)], { compression: 'lz4' });
      const records = await readToEnd(consumerOf(cluster, topic, { maxBytes: 300_000 }));
      const changed = records.filter(
        ({ partition, offset, value }) => !value.equals(values[partition][offset % 40]),
      );
      expect([records.length, changed.length]).toEqual([120, 0]);
    },
  );

  test('come from every one of 2,000 partitions, past the empty ones', async () => {
    const written = range(0, 1000).map((number) => ({ partition: number * 2, value: String(number) }));
    const topic = await topicWith([written], { partitions: 2000, replicas: 1 });
    const numbers = numbersOf(await readToEnd(consumerOf(cluster, topic)));
    expect(numbers.sort((a, b) => a - b)).toEqual(range(0, 1000));
    // Otherwise a later test waits for a checkpoint to sync a thousand files.
    await admin.deleteTopic(topic);
  });

  test('come only from the chosen partitions', async () => {
    const groups = range(0, 3).map((partition) => numbered(partition, partition + 1, { partition }));
    const topic = await topicWith(groups, { partitions: 3 });
    expect(numbersOf(await readToEnd(consumerOf(cluster, { topic, partitions: [2, 0] }))).sort()).toEqual([
      0, 2,
    ]);
    await expect(readToEnd(consumerOf(cluster, { topic, partitions: [3] }))).rejects.toMatchObject({
      code: 'UNKNOWN_PARTITION',
    });
  });
});

describe('limits', () => {
  async function batchLengths(topic, options) {
    const { batches } = await outcomeOf(consumerOf(cluster, topic, options).batches({ untilEnd: true }));
    return batches.map(({ length }) => length);
  }

  test('maxRecords and maxBytes cut up a compressed batch, and a record over every limit still arrives', async () => {
    const topic = await topicWith([numbered(0, 7, { sizeBytes: 1000 })], {}, { compression: 'gzip' });
    expect(await batchLengths(topic, { maxRecords: 3 })).toEqual([3, 3, 1]);
    expect(await batchLengths(topic, { maxBytes: 2000 })).toEqual([2, 2, 2, 1]);
    expect(await batchLengths(topic, { maxBytes: 1, maxPartitionBytes: 1 })).toEqual(Array(7).fill(1));
  });

  test('partitions of a shard take turns of maxPartitionBytes', async () => {
    const round = (number) =>
      [0, 1, 2].flatMap((partition) => numbered(number, number + 1, { partition, sizeBytes: 1000 }));
    const topic = await topicWith(range(0, 10).map(round), { partitions: 3 });
    const { partitions } = await admin.describeTopic(topic);
    const together = partitions.filter((one) =>
      partitions.some((other) => other !== one && other.leader === one.leader),
    );
    const choice = { topic, partitions: together.map(({ partition }) => partition) };
    const records = await readToEnd(consumerOf(cluster, choice, { maxPartitionBytes: 1500 }));
    expect(numbersOf(records)).toEqual(range(0, 10).flatMap((number) => [number, number]));
  });

  test('minBytes gathers small writes, and maxWaitMs ends the wait', async () => {
    const topic = await topicWith([]);
    const first = consumerOf(cluster, topic, { minBytes: 2500, maxWaitMs: 600_000 }).batches().next();
    await write(
      cluster,
      topic,
      range(0, 3).map((number) => numbered(number, number + 1, { sizeBytes: 1000 })),
    );
    expect(numbersOf((await first).value)).toEqual([0, 1, 2]);
    expect(await batchLengths(topic, { minBytes: 1_000_000, maxWaitMs: 20 })).toEqual([3]);
  });
});

describe('positions', () => {
  const timed = [100, 300, 200, 400].map((timestamp, number) => ({
    timestamp,
    value: `${number}`.padEnd(500),
  }));

  test('from and seek take an end, an offset inside a batch, or a time', async () => {
    const topic = await topicWith([timed], {}, { compression: 'lz4' });
    const seeker = consumerOf(cluster, topic);
    for (const [target, offset] of [
      ['latest', 4],
      ['earliest', 0],
      [{ offset: 3 }, 3],
      [{ offset: 4 }, 4],
      [{ timestamp: 200 }, 1],
      [{ timestamp: new Date(301) }, 3],
      [{ timestamp: 401 }, 4],
    ]) {
      expect(numbersOf(await readToEnd(consumerOf(cluster, topic, { from: target })))).toEqual(
        range(offset, 4),
      );
      await seeker.seek({ topic }, target);
      expect(await seeker.position({ topic, partition: 0 })).toBe(offset);
      expect(numbersOf(await readToEnd(seeker))).toEqual(range(offset, 4));
    }
  });

  test('latest is fixed once the positions are known', async () => {
    const topic = await topicWith([numbered(0, 3)]);
    const consumer = consumerOf(cluster, topic, { from: 'latest' });
    expect(await consumer.positions()).toEqual([{ topic, partition: 0, offset: 3 }]);
    await write(cluster, topic, [numbered(3, 5)]);
    expect(numbersOf(await readToEnd(consumer))).toEqual([3, 4]);
  });

  test('seeks in a loop drop what was fetched and apply in order, awaited or not', async () => {
    const topic = await topicWith([numbered(0, 50), numbered(50, 100)]);
    const consumer = consumerOf(cluster, topic, { maxRecords: 10 });
    const loop = consumer.batches({ untilEnd: true });
    await loop.next();
    void consumer.seek({ topic, partition: 0 }, 'earliest');
    void consumer.seek({ topic, partition: 0 }, { offset: 85 });
    expect(numbersOf((await outcomeOf(loop)).records)).toEqual(range(85, 100));
  });

  test('an offset past the end is refused with the valid range, and nothing moves', async () => {
    const topic = await topicWith([numbered(0, 3)]);
    const refusal = { code: 'OFFSET_OUT_OF_RANGE', offset: 4, message: expect.stringContaining('0 to 3') };
    await expect(readToEnd(consumerOf(cluster, topic, { from: { offset: 4 } }))).rejects.toMatchObject(
      refusal,
    );
    const consumer = consumerOf(cluster, topic, { from: { offset: 1 } });
    await expect(consumer.seek({ topic }, { offset: 4 })).rejects.toMatchObject(refusal);
    expect(numbersOf(await readToEnd(consumer))).toEqual([1, 2]);
  });

  test('a position lost to retention is an error unless onOffsetLost says otherwise', async () => {
    const topic = await topicWith([], { config: { 'segment.bytes': '1MiB', 'retention.bytes': '1MiB' } });
    const consumers = [undefined, 'earliest', 'latest'].map((onOffsetLost) =>
      consumerOf(cluster, topic, { onOffsetLost }),
    );
    await Promise.all(consumers.map((consumer) => consumer.positions()));
    await write(
      cluster,
      topic,
      range(0, 3).map((number) => numbered(number, number + 1, { sizeBytes: 2 ** 20 })),
    );
    const startOffset = async () => (await admin.describeTopic(topic)).partitions[0].startOffset;
    await vi.waitFor(async () => expect(await startOffset()).toBe(2), { timeout: 30_000 });

    const [strict, earliest, latest] = consumers;
    const { error } = await outcomeOf(strict.batches());
    expect(error).toBeInstanceOf(OffsetLostError);
    expect(error).toMatchObject({ code: 'OFFSET_LOST', topic, partition: 0, offset: 0, startOffset: 2 });
    await expect(strict.seek(error, { offset: 1 })).rejects.toBeInstanceOf(OffsetLostError);
    await strict.seek(error, { offset: error.startOffset });
    expect(numbersOf(await readToEnd(strict))).toEqual([2]);
    expect(numbersOf(await readToEnd(earliest))).toEqual([2]);
    // The latest offset is where an open transaction starts.
    await using producer = new Producer({ brokers: cluster.brokers, transactionalId: topic });
    await producer.transaction(async (tx) => {
      await tx.send({ topic, value: '3' });
      expect(await readToEnd(latest)).toEqual([]);
      expect(await latest.position({ topic, partition: 0 })).toBe(3);
    });
  });
});

describe('loops', () => {
  test('untilEnd leaves later records to the next call', async () => {
    const topic = await topicWith([numbered(0, 4)]);
    const consumer = consumerOf(cluster, topic, { maxRecords: 2 });
    const loop = consumer.batches({ untilEnd: true });
    await loop.next();
    await write(cluster, topic, [numbered(4, 6)]);
    expect(numbersOf((await outcomeOf(loop)).records)).toEqual([2, 3]);
    expect(numbersOf(await readToEnd(consumer))).toEqual([4, 5]);
  });

  test('leaving or aborting a loop loses and repeats nothing', async () => {
    const consumer = consumerOf(cluster, await topicWith([numbered(0, 20)]), { maxRecords: 3 });
    const records = [];
    for await (const batch of consumer.batches()) {
      records.push(...batch);
      break;
    }
    const controller = new AbortController();
    const aborted = consumer.batches({ signal: controller.signal });
    records.push(...(await take(aborted, 6)));
    await expect(readToEnd(consumer)).rejects.toThrow('already has a batches loop');
    controller.abort('enough');
    records.push(...(await readToEnd(consumer)));
    await expect(aborted.next()).rejects.toBe('enough');
    expect(numbersOf(records)).toEqual(range(0, 20));
  });

  test('a waiting loop fails on its signal, and ends quietly on close', async () => {
    const consumer = consumerOf(cluster, await topicWith([numbered(0, 1)]));
    await readToEnd(consumer);
    await expect(consumer.batches({ signal: AbortSignal.timeout(50) }).next()).rejects.toMatchObject({
      name: 'TimeoutError',
    });
    await consumer.seek((await consumer.positions())[0], 'earliest');
    const loop = consumer.batches();
    await loop.next();
    const waiting = loop.next();
    await consumer.close();
    expect(await waiting).toEqual({ done: true });
    await expect(consumer.positions()).rejects.toMatchObject({ code: 'CLOSED' });
  });

  test('paused partitions leave the credit to the others, and go on where they stopped', async () => {
    const groups = range(0, 4).map((partition) => numbered(0, 1000, { partition, sizeBytes: 1000 }));
    const topic = await topicWith(groups, { partitions: 4 }, { batchBytes: 16_384 });
    const consumer = consumerOf(cluster, topic, { maxBytes: 100_000, maxRecords: 5 });
    const loop = consumer.batches({ untilEnd: true });
    const first = await take(loop, 1);
    const chosen = { topic, partition: (first[0].partition + 1) % 4 };
    consumer.pause();
    consumer.resume(chosen);
    const whilePaused = await take(loop, 1000);
    expect(new Set(whilePaused.map(({ partition }) => partition))).toEqual(new Set([chosen.partition]));

    const rest = outcomeOf(loop);
    consumer.resume({ topic });
    const records = [...first, ...whilePaused, ...(await rest).records];
    for (const number of range(0, 4)) {
      expect(numbersOf(records.filter(({ partition }) => partition === number))).toEqual(range(0, 1000));
    }
  });

  test('untilEnd does not wait for a partition that is paused from the start', async () => {
    const topic = await topicWith([numbered(0, 2), numbered(2, 4, { partition: 1 })], { partitions: 2 });
    const consumer = consumerOf(cluster, topic);
    consumer.pause({ topic, partition: 0 });
    expect(numbersOf(await readToEnd(consumer))).toEqual([2, 3]);
    consumer.resume();
    expect(numbersOf(await readToEnd(consumer))).toEqual([0, 1]);
  });

  test('a waiting loop keeps the process alive, and an idle consumer does not', async () => {
    const topic = await topicWith([numbered(0, 1)]);
    const script = `
      import { Consumer } from '@tailrace/consumer';
      const consumer = new Consumer(${JSON.stringify({ brokers: cluster.brokers, topics: [topic] })});
      try {
        for await (const batch of consumer.batches({ signal: AbortSignal.timeout(500) }));
      } catch (error) {
        console.log(error.name, (await consumer.positions()).length);
      }`;
    const { stdout } = await runProgram(script);
    expect(stdout).toBe('TimeoutError 1\n');
  });
});

describe('faults', () => {
  test('an unknown topic is an error, and so is one that is deleted or made anew', async () => {
    const unknown = { code: 'UNKNOWN_TOPIC' };
    await expect(readToEnd(consumerOf(cluster, 'missing'))).rejects.toMatchObject(unknown);

    const topic = await topicWith([numbered(0, 1)]);
    const [waiting, busy] = [consumerOf(cluster, topic).batches(), consumerOf(cluster, topic).batches()];
    const idle = consumerOf(cluster, topic);
    await Promise.all([waiting.next(), busy.next(), readToEnd(idle)]);
    await Promise.all([expect(waiting.next()).rejects.toMatchObject(unknown), admin.deleteTopic(topic)]);

    await admin.createTopic({ name: topic });
    await write(cluster, topic, [numbered(0, 5)]);
    const madeAnew = { ...unknown, message: expect.stringContaining('created again') };
    await expect(busy.next()).rejects.toMatchObject(madeAnew);
    await expect(readToEnd(idle)).rejects.toMatchObject(madeAnew);
  });

  test('a loop rides out a restart, and one that runs out of patience says why', async () => {
    const topic = await topicWith([numbered(0, 5)], { replicas: 1 });
    const [{ leader }] = (await admin.describeTopic(topic)).partitions;
    const hasty = consumerOf(cluster, topic, { retryTimeoutMs: 200 });
    const [patientLoop, hastyLoop] = [consumerOf(cluster, topic).batches(), hasty.batches()];
    await Promise.all([take(patientLoop, 5), take(hastyLoop, 5)]);
    const afterRestart = take(patientLoop, 5);

    await cluster.stopBroker(leader);
    const { error } = await outcomeOf(hastyLoop);
    await cluster.startBroker(leader);
    expect(error).toMatchObject({
      retriable: true,
      topic,
      offset: 5,
      message: expect.stringContaining('retryTimeoutMs'),
    });
    await write(cluster, topic, [numbered(5, 10)]);
    expect(numbersOf(await afterRestart)).toEqual(range(5, 10));
    expect(numbersOf(await readToEnd(hasty))).toEqual(range(5, 10));
  });
});
