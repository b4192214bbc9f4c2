import { Admin } from '@tailrace/admin';
import { LogDivergedError } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { expect, test, vi } from 'vitest';
import { consumerOf, numbered, numbersOf, outcomeOf, range, readToEnd, write } from './topics.fixture.js';

const PATIENTLY = { timeout: 20_000, interval: 100 };

test('a rolling restart under load gives no error, and every record once and in order', async () => {
  await using cluster = await startCluster({ size: 3, topics: [{ name: 'log', partitions: 3 }] });
  await using admin = new Admin({ brokers: cluster.brokers });
  await using producer = new Producer({ brokers: cluster.brokers });
  const consumer = consumerOf(cluster, 'log');
  const reading = outcomeOf(consumer.batches());

  let count = 0;
  let isRolling = true;
  async function load() {
    for (; isRolling; count += 5) {
      const records = range(0, 3).flatMap((partition) => numbered(count, count + 5, { partition }));
      await producer.sendMany('log', records);
    }
  }
  async function roll() {
    for (const id of [1, 2, 3]) {
      await cluster.stopBroker(id);
      await cluster.startBroker(id);
      await vi.waitFor(async () => {
        const { partitions } = await admin.describeTopic('log');
        expect(partitions.map(({ inSync }) => inSync.length)).toEqual([3, 3, 3]);
      }, PATIENTLY);
    }
  }
  await Promise.all([load(), roll().finally(() => (isRolling = false))]);

  await vi.waitFor(
    async () => expect(await consumer.positions()).toMatchObject(Array(3).fill({ offset: count })),
    PATIENTLY,
  );
  await consumer.close();
  const { records, error } = await reading;
  expect(error).toBeUndefined();
  for (const number of range(0, 3)) {
    expect(numbersOf(records.filter(({ partition }) => partition === number))).toEqual(range(0, count));
  }
});

test('after a forced election, a position past the loss is an error and never other records', async () => {
  await using cluster = await startCluster({ size: 2, topics: [{ name: 'log', replicas: 2 }] });
  await using admin = new Admin({ brokers: cluster.brokers });
  const [before, reader, placed] = ['earliest', 'earliest', 'latest'].map((from) =>
    consumerOf(cluster, 'log', { from }),
  );
  await write(cluster, 'log', [numbered(0, 5)]);
  await readToEnd(before);
  await cluster.stopBroker(2);
  await write(cluster, 'log', [numbered(5, 10)]);
  await Promise.all([readToEnd(reader), placed.positions()]);
  await cluster.stopBroker(1);
  await cluster.startBroker(2);
  await admin.electLeader({ topic: 'log', partition: 0 }, { acceptDataLoss: true });

  const failureOf = async (consumer) => (await outcomeOf(consumer.batches())).error;
  expect(await failureOf(reader)).toMatchObject({ code: 'LOG_DIVERGED', offset: 10, endOffset: 5 });
  await write(cluster, 'log', [numbered(100, 110)]);
  for (const consumer of [reader, placed]) {
    const error = await failureOf(consumer);
    expect(error).toBeInstanceOf(LogDivergedError);
    expect(error.message).toMatch(/offset 9 now holds another record/);
  }
  await reader.seek({ topic: 'log' }, { offset: 5 });
  for (const consumer of [before, reader])
    expect(numbersOf(await readToEnd(consumer))).toEqual(range(100, 110));
});
