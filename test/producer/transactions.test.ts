import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer, partitionOfKey } from '@tailrace/producer';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';

let cluster: Awaited<ReturnType<typeof startCluster>>;
let admin: Admin;

beforeAll(async () => {
  cluster = await startCluster({ size: 3 });
  admin = new Admin({ brokers: cluster.brokers });
});

afterAll(async () => {
  await admin.close();
  await cluster.close();
});

/** Its transactional id is the name of its topic. */
async function producerFor(name, options = {}) {
  await admin.createTopic({ name, partitions: 3, ifNotExists: true });
  const producer = new Producer({ brokers: cluster.brokers, transactionalId: name, ...options });
  onTestFinished(() => producer.close());
  return producer;
}

const everywhere = (tx, topic, value) =>
  tx.sendMany(
    topic,
    [0, 1, 2].map((partition) => ({ partition, value })),
  );

async function expectEverywhere(topic, values, isolation = 'committed') {
  await using consumer = new Consumer({ brokers: cluster.brokers, topics: [topic], isolation });
  const partitions = [[], [], []];
  for await (const batch of consumer.batches({ untilEnd: true })) {
    for (const { partition, value } of batch) partitions[partition].push(String(value));
  }
  expect(partitions).toEqual([values, values, values]);
}

test('a commit is readable at once, and an open or aborted transaction only as uncommitted data', async () => {
  const producer = await producerFor('plain');
  await producer.transaction((tx) => everywhere(tx, 'plain', 'first'));
  const aborted = producer.transaction(async (tx) => {
    await everywhere(tx, 'plain', 'aborted');
    await expectEverywhere('plain', ['first']);
    throw new Error('mine');
  });
  await expect(aborted).rejects.toThrow('mine');
  await producer.transaction((tx) => void everywhere(tx, 'plain', 'last'));
  await expectEverywhere('plain', ['first', 'last']);
  await expectEverywhere('plain', ['first', 'aborted', 'last'], 'uncommitted');
});

test('a successor aborts what is open, and fences its producer', async () => {
  const [old, successor] = [await producerFor('fenced'), await producerFor('fenced')];
  const overtaken = old.transaction(async (tx) => {
    await everywhere(tx, 'fenced', 'old');
    await successor.transaction((next) => everywhere(next, 'fenced', 'new'));
    await everywhere(tx, 'fenced', 'zombie');
  });
  await expect(overtaken).rejects.toMatchObject({ code: 'PRODUCER_FENCED' });
  await expectEverywhere('fenced', ['new']);
});

test.each([
  ['timeout', /transactionTimeoutMs/, { transactionTimeoutMs: 1000 }],
  ['operator', /by an operator/, {}],
])('a producer goes on after an abort by the %s', async (name, message, options) => {
  const producer = await producerFor(name, options);
  const aborted = producer.transaction(async (tx) => {
    await everywhere(tx, name, 'aborted');
    if (name === 'operator') await admin.abortTransaction(name);
    await vi.waitFor(
      async () => expect((await admin.describeTransaction(name)).state).toBe('aborted'),
      20_000,
    );
    await everywhere(tx, name, 'late');
  });
  await expect(aborted).rejects.toMatchObject({
    code: 'TRANSACTION_ABORTED',
    message: expect.stringMatching(message),
  });
  await producer.transaction((tx) => everywhere(tx, name, 'next'));
  await expectEverywhere(name, ['next']);
});

test('a conflict aborts its transaction, whose marker then counts towards the end', async () => {
  const producer = await producerFor('conflict');
  const appendAt = (expectedOffset) =>
    producer.transaction(async (tx) => {
      await everywhere(tx, 'conflict', 'a');
      return tx.send({ topic: 'conflict', partition: 0, value: 'b', expectedOffset });
    });
  await expect(appendAt(0)).rejects.toMatchObject({ code: 'OFFSET_CONFLICT', endOffset: 1 });
  await expectEverywhere('conflict', []);
  expect(await appendAt(3)).toMatchObject({ offset: 3 });
});

test('an open transaction outlasts its coordinator and a leader', async () => {
  const producer = await producerFor('failover');
  await producer.transaction(async (tx) => {
    await everywhere(tx, 'failover', 'before');
    const { partitions } = await admin.describeTopic('__transactions');
    await cluster.stopBroker(partitions[partitionOfKey('failover', partitions.length)].leader);
    await everywhere(tx, 'failover', 'after');
  });
  await expectEverywhere('failover', ['before', 'after']);
});
