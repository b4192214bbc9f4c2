import { afterEach, expect, test, vi } from 'vitest';

const HOUR_MS = 3_600_000;
const [realNow, realSetTimeout] = [Date.now, setTimeout];

// Nothing of ours has been loaded yet.
vi.useFakeTimers({ now: 0 });
const { Admin } = await import('@tailrace/admin');
const { Consumer } = await import('@tailrace/consumer');
const { startCluster } = await import('@tailrace/embedded');
const { Producer } = await import('@tailrace/producer');

afterEach(() => void vi.useRealTimers());

/** Throws the fake clock about for as long as the work takes. */
async function amidJumps(work) {
  let isDone = false;
  const result = work.finally(() => (isDone = true));
  result.catch(() => {});
  while (!isDone) {
    expect(vi.getTimerCount()).toBe(0);
    vi.runAllTimers();
    await vi.advanceTimersByTimeAsync(5 * HOUR_MS);
    await new Promise((resolve) => realSetTimeout(resolve, 2));
  }
  return result;
}

async function useEveryClient(cluster) {
  const { brokers } = cluster;
  await using admin = new Admin({ brokers });
  await using producer = new Producer({ brokers, lingerMs: 5 });
  await admin.createTopic({ name: 'orders' });
  await producer.send({ topic: 'orders', value: 'before' });
  await cluster.stopBroker(1);
  await Promise.all([producer.send({ topic: 'orders', value: 'after' }), cluster.startBroker(1)]);

  await using consumer = new Consumer({ brokers, topics: ['orders'], group: 'billing' });
  const records = [];
  await consumer.run((record, { attempt }) => {
    if (record.offset === 0 && attempt === 1) throw new Error('Back off, and try again.');
    if (records.push(record) === 2) void consumer.close();
  });
  return { records, topic: await admin.describeTopic('orders') };
}

test.each(['the import', 'the start', 'first use'])(
  'with timers faked before %s, all keeps real time',
  async (when) => {
    const startMs = realNow();
    if (when === 'the start') vi.useFakeTimers({ now: 0 });
    await using cluster = await startCluster();
    if (when === 'first use') vi.useFakeTimers({ now: 0 });

    const { records, topic } = await amidJumps(useEveryClient(cluster));
    expect(records.map(({ value }) => String(value))).toEqual(['before', 'after']);
    expect(records[0].timestamp).toBeGreaterThanOrEqual(startMs);
    expect(records[1].timestamp).toBeLessThanOrEqual(realNow());
    expect(topic.partitions).toMatchObject([{ endOffset: 2 }]);
  },
);
