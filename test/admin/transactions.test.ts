import { Admin, IncompleteListError } from '@tailrace/admin';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { TRANSACTIONS_TOPIC } from '@tailrace/rpc';
import { afterAll, expect, test } from 'vitest';
import { read, run, runJson } from '../cli/cluster.fixture.js';
import { simulated } from '../consumer/simulated-group.fixture.js';
import { abortAsKafkasTool } from '../kafka/transactions.fixture.js';
import { eventually } from '../support/eventually.js';
import { begin } from './transactions.fixture.js';

const cluster = await startCluster({ size: 2 });
const { brokers } = cluster;
const admin = new Admin({ brokers });
const env = { TAILRACE_BROKERS: brokers.join() };
afterAll(async () => {
  await admin.close();
  await cluster.close();
});

const command = (line) => run(line.split(' '), env);
const failure = (code, message = '') => ({ code, message: expect.stringContaining(message) });
const writing = (topic, value, partition?) => (tx) => tx.send({ topic, value, partition });

test('before any transaction there is nothing to list, and asking creates nothing', async () => {
  expect(await admin.listTransactions()).toEqual([]);
  expect(await admin.openTransactions()).toEqual([]);
  await expect(admin.describeTransaction('none')).rejects.toMatchObject(failure('UNKNOWN_TRANSACTION'));
  await expect(admin.abortTransaction('none')).rejects.toMatchObject(failure('UNKNOWN_TRANSACTION'));
  await expect(admin.describeTopic(TRANSACTIONS_TOPIC)).rejects.toMatchObject(failure('UNKNOWN_TOPIC'));
});

test('an open transaction is found from its id and from its partitions, and only its id aborts it', async () => {
  await admin.createTopic({ name: 'orders', partitions: 2 });
  await (await begin(brokers, 'done', writing('orders', 'kept', 1))).commit();
  await admin.resetGroup({ group: 'billing', topic: 'orders', to: 'earliest', execute: true });
  const open = await begin(brokers, 'slow', async (tx) => {
    for (const partition of [1, 0]) await writing('orders', 'dropped', partition)(tx);
  });

  const listed = await admin.listTransactions();
  expect(listed).toMatchObject([
    { transactionalId: 'done', state: 'committed' },
    { transactionalId: 'slow', state: 'open', timeoutMs: 60_000, ageMs: expect.any(Number) },
  ]);
  expect(await admin.listTransactions({ unfinished: true })).toMatchObject([{ transactionalId: 'slow' }]);
  const partitions = [0, 1].map((partition) => ({ topic: 'orders', partition }));
  expect(await admin.describeTransaction('slow')).toMatchObject({ state: 'open', partitions, groups: [] });
  const { producerId, epoch } = listed[1];
  const held = { producerId, epoch, transactionalId: 'slow', hanging: false };
  expect(await admin.openTransactions({ topic: 'orders' })).toEqual([
    { ...partitions[0], ...held, firstOffset: 0 },
    { ...partitions[1], ...held, firstOffset: 2 },
  ]);
  expect(await admin.listOffsets('orders')).toMatchObject([
    { stableOffset: 0, endOffset: 1 },
    { stableOffset: 2, endOffset: 3 },
  ]);
  const reset = await admin.resetGroup({ group: 'billing', to: 'latest' });
  expect(reset.partitions.map(({ newOffset }) => newOffset)).toEqual([0, 2]);

  await expect(admin.abortHangingTransactions(partitions[1])).rejects.toMatchObject(
    failure('INVALID_TRANSACTION_STATE', 'from offset 2 belongs to "slow"'),
  );
  await expect(admin.abortTransaction('slov')).rejects.toMatchObject(
    failure('UNKNOWN_TRANSACTION', 'Did you mean "slow"?'),
  );
  expect(await admin.abortTransaction('slow')).toEqual({ aborted: true });
  expect(await admin.abortTransaction('slow')).toEqual({ aborted: false });
  expect(await admin.abortHangingTransactions(partitions[1])).toEqual([]);
  expect((await admin.listOffsets('orders'))[1]).toEqual({ partition: 1, startOffset: 0, endOffset: 4 });
  await expect(open.commit()).rejects.toMatchObject(failure('TRANSACTION_ABORTED', 'by an operator'));
  await open.producer.transaction(writing('orders', 'next'));
  expect(await read(brokers, 'orders')).toEqual(['kept', 'next']);
});

test('a marker is no lag for a group that has handled the record before it', async () => {
  await admin.createTopic({ name: 'marked' });
  await (await begin(brokers, 'marker', writing('marked', 'only'))).commit();
  const lagAt = async (offset) => {
    await admin.resetGroup({ group: 'near', topic: 'marked', to: { offset }, execute: true });
    return admin.describeGroup('near');
  };
  expect(await lagAt(0)).toMatchObject({ lag: 2 });
  expect(await lagAt(1)).toMatchObject({ lag: 0, lagMs: 0, partitions: [{ endOffset: 2 }] });
});

test('a transaction that ends between the questions is never called hanging', () =>
  simulated(4, async ({ cluster }) => {
    const platform = cluster.clientProcess();
    let isBusy = true;
    const writers = [0, 1, 2, 3].map(async (partition) => {
      const producer = new Producer({
        brokers: cluster.brokerAddresses,
        platform,
        transactionalId: `w${partition}`,
      });
      for (let count = 0; count < 30; count++) await producer.transaction(writing('log', 'v', partition));
      isBusy = false;
    });
    const verdicts = new Set();
    while (isBusy) {
      const { transactions } = await cluster.admin.listOpenTransactions({ topic: '' });
      for (const { hanging } of transactions) verdicts.add(hanging);
    }
    await Promise.all(writers);
    expect([...verdicts]).toEqual([false]);
  }));

test('a transaction whose marker a forced election lost hangs, once its coordinator can say so, until it is aborted', async () => {
  const name = { topic: 'lossy', partition: 0 };
  for (const topic of ['lossy', 'by-kafka', 'aside']) await admin.createTopic({ name: topic });
  const lost = await begin(brokers, 'unlucky', (tx) =>
    Promise.all(['lossy', 'by-kafka'].map((topic) => writing(topic, 'lost')(tx))),
  );
  await cluster.stopBroker(2);
  await lost.commit();
  // Until the coordinator has stored that it is done with a transaction, a restart makes it send the markers again.
  await lost.producer.transaction(writing('aside', 'next'));
  await cluster.stopBroker(1);
  await cluster.startBroker(2);
  for (const topic of ['lossy', 'by-kafka'])
    await eventually(async () =>
      expect(await admin.electLeader({ topic, partition: 0 }, { acceptDataLoss: true })).toMatchObject({
        leader: 2,
      }),
    );

  await using hasty = new Admin({ brokers, requestTimeoutMs: 1500 });
  const [error] = await Promise.all([
    admin.openTransactions({ topic: 'lossy' }).catch((thrown) => thrown),
    expect(admin.listTransactions()).rejects.toBeInstanceOf(IncompleteListError),
    expect(hasty.abortHangingTransactions(name)).rejects.toMatchObject(
      failure('UNAVAILABLE', 'Nothing was aborted'),
    ),
  ]);
  expect(error).toMatchObject({
    ...failure('UNAVAILABLE', 'Broker 1 is down.'),
    found: [{ ...name, hanging: null }],
  });

  await cluster.startBroker(1);
  await eventually(async () => expect((await admin.describeCluster()).healthy).toBe(true));
  expect(await abortAsKafkasTool(brokers[1], 'by-kafka')).toBe('NONE');
  const healthy = await begin(brokers, 'healthy', writing('lossy', 'kept'));
  const [listed, json] = await Promise.all([command('txn list --unfinished'), runJson(['txn', 'list'], env)]);
  expect(listed).toEqual({
    code: 0,
    stdout: expect.stringMatching(/^ID .*\nhealthy +open .*\n\nTOPIC .*\nlossy +0 +0 +\d+ +yes +unlucky\n$/),
    stderr: expect.stringContaining('tailrace txn abort --topic lossy --partition 0'),
  });
  expect(json.hanging).toMatchObject([{ ...name, firstOffset: 0 }]);

  expect((await command('txn abort --topic lossy --partition 0')).stderr).toMatch(
    /^Aborted the transaction of producer \d+ that hung in lossy\/0 from offset 0\.\n$/,
  );
  await healthy.commit();
  await lost.producer.transaction(writing('lossy', 'later'));
  expect(await read(brokers, 'lossy')).toEqual(['kept', 'later']);
}, 60_000);
