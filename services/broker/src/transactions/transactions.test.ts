import { NO_SERIAL } from '@tailrace/records';
import { DataCalls } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { batchOf, TOPIC_ID } from '../shard/shard.fixture.js';
import { ID, TIMEOUT_MS, TransactionCluster } from './transactions.fixture.js';

const at = (partition) => ({ topicId: TOPIC_ID, partition });

/** A transaction with one record in each partition. */
async function begun() {
  const cluster = await TransactionCluster.start();
  const producer = await cluster.init();
  expect([await cluster.write(producer, 0), await cluster.write(producer, 1)]).toEqual([0, 0]);
  return { cluster, producer };
}

test('a commit is readable in every partition when it is answered, and gives the next epoch', async () => {
  const { cluster, producer } = await begun();
  expect([await cluster.state(), await cluster.ends(0), await cluster.ends(1)]).toEqual([
    'OPEN',
    [0, 1],
    [0, 1],
  ]);
  expect(await cluster.end(producer, true)).toEqual({
    outcome: 'COMMITTED',
    next: { ...producer, epoch: 1 },
  });
  expect([await cluster.ends(0), await cluster.ends(1), await cluster.state()]).toEqual([
    [2, 2],
    [2, 2],
    'COMMITTED',
  ]);
});

test('a late commit does not end the next transaction', async () => {
  const { cluster, producer } = await begun();
  const first = await cluster.end(producer, true);
  await cluster.write(first.next, 1);
  expect(await cluster.end(producer, true)).toEqual(first);
  expect([await cluster.state(), await cluster.ends(1)]).toEqual(['OPEN', [2, 3]]);
});

test('a late batch opens no transaction, even where its own had written nothing', async () => {
  const cluster = await TransactionCluster.start();
  const producer = await cluster.init();
  await cluster.write(producer, 0);
  const { next } = await cluster.end(producer, false);
  expect(await cluster.write(producer, 0, { baseSequence: 1 })).toBe('PRODUCER_FENCED');
  expect(await cluster.write(producer, 1)).toBe('PRODUCER_FENCED');
  // Nor when the coordinator had not heard of the transaction at all.
  expect((await cluster.end(next, false)).outcome).toBe('ABORTED');
  expect(await cluster.write(next, 1)).toBe('PRODUCER_FENCED');
  expect(await cluster.ends(1)).toEqual([0, 0]);
});

test("a batch is refused when its marker overtakes the coordinator's answer", async () => {
  const cluster = await TransactionCluster.start();
  const producer = await cluster.init();
  const { serial } = await cluster.call('transactionEnlist', { producer, partitions: [at(1)] });
  // The coordinator's answer to the leader waits for broker 3, which leaves partition 1 alone.
  await cluster.change(cluster.orders[1], { inSync: [1, 2] });
  const heal = cluster.cutOff(3);
  const write = cluster.sendWrite(producer, 1);
  expect(await cluster.outcomeAfter(100, write)).toBe('waiting');
  const other = (await cluster.brokers[2].connect()).connection;
  const marker = { ...producer, serial, commit: false, partition: at(1), group: '' };
  await cluster.run(other.call(DataCalls.transactionMark, { markers: [marker] }));
  heal();
  expect(await cluster.run(write)).toBe('INVALID_TRANSACTION_STATE');
  expect(await cluster.ends(1)).toEqual([1, 1]);
});

test('a late marker does not end the next transaction of the same epoch', async () => {
  const { cluster, producer } = await begun();
  const { serial } = await cluster.call('transactionEnlist', { producer, partitions: [at(1)] });
  expect(await cluster.end(producer, false, { keepsEpoch: true })).toEqual({
    outcome: 'ABORTED',
    next: producer,
  });
  expect(await cluster.write(producer, 1, { baseSequence: 1 })).toBe(2);
  const markers = [{ ...producer, serial, commit: false, partition: at(1) }];
  expect(await cluster.call('transactionMark', { markers }, 2)).toEqual({ markers: [{}] });
  expect(await cluster.ends(1)).toEqual([2, 3]);
});

test('a producer that adds its own partitions is only checked', async () => {
  const cluster = await TransactionCluster.start();
  const producer = await cluster.init();
  const check = (partition) =>
    cluster.call('transactionEnlist', { producer, partitions: [at(partition)], onlyChecks: true });
  expect(await check(0)).toBe('INVALID_TRANSACTION_STATE');
  const added = await cluster.call('transactionEnlist', { producer, partitions: [at(0)] });
  expect([await check(0), await check(1)]).toEqual([added, 'INVALID_TRANSACTION_STATE']);
  await cluster.end(producer, true, { keepsEpoch: true });
  expect(await check(0)).toBe('INVALID_TRANSACTION_STATE');
});

test('a new producer fences the old one, whose transaction is aborted and whose late requests change nothing', async () => {
  const { cluster, producer } = await begun();
  const successor = await cluster.init('second');
  expect([await cluster.state(), await cluster.ends(1)]).toEqual(['ABORTED', [2, 2]]);
  expect(await cluster.write(producer, 1, { baseSequence: 1 })).toBe('PRODUCER_FENCED');
  expect(await cluster.end(producer, true)).toBe('PRODUCER_FENCED');
  expect(await cluster.write(successor, 1)).toBe(2);
  expect([await cluster.init('first'), await cluster.init('second')]).toEqual(['PRODUCER_FENCED', successor]);
  expect((await cluster.end(successor, true)).outcome).toBe('COMMITTED');
});

test('a transaction times out, under a new coordinator too, and its producer can go on', async () => {
  const { cluster, producer } = await begun();
  await cluster.wait(TIMEOUT_MS / 2);
  await cluster.elect(cluster.coordinator, 3);
  await cluster.wait(TIMEOUT_MS / 2 - 1000);
  expect(await cluster.state()).toBe('OPEN');
  await cluster.wait(1500);
  expect([await cluster.state(), await cluster.ends(0)]).toEqual(['ABORTED', [2, 2]]);
  const { outcome, next } = await cluster.end(producer, true);
  expect([outcome, await cluster.write(next, 0)]).toEqual(['TIMED_OUT', 2]);
});

test('an operator can abort the open transaction', async () => {
  const { cluster, producer } = await begun();
  expect([await cluster.call('transactionAbort'), await cluster.call('transactionAbort')]).toEqual([
    { aborted: true },
    { aborted: false },
  ]);
  expect((await cluster.end(producer, true)).outcome).toBe('ABORTED_BY_OPERATOR');
});

test('no marker leaves before the outcome has committed', async () => {
  const { cluster, producer } = await begun();
  await cluster.change(cluster.orders[1], { inSync: [1, 2] });
  cluster.cutOff(3);
  expect(await cluster.outcomeAfter(1000, cluster.sendEnd(producer, true))).toBe('waiting');
  expect(await cluster.ends(1)).toEqual([0, 1]);
});

test('a commit is kept while a partition has no leader, and the next coordinator finishes it', async () => {
  const { cluster, producer } = await begun();
  await cluster.change(cluster.orders[1], { leader: -1, leaderEpoch: 2 });
  const { outcome, next } = await cluster.end(producer, true);
  expect([outcome, await cluster.state()]).toEqual(['COMMITTED', 'COMMITTING']);
  expect((await cluster.call('transactionInspect')).partitions).toEqual([at(1)]);
  expect([await cluster.write(next, 0), await cluster.init('second')]).toEqual([
    'TRANSACTION_ENDING',
    'TRANSACTION_ENDING',
  ]);

  cluster.brokers[1].machine.powerCut();
  await cluster.elect(cluster.coordinator, 3, [2, 3]);
  for (const partition of cluster.orders) await cluster.elect(partition, 2, [2, 3]);
  await cluster.wait(8000);
  expect([await cluster.state(), await cluster.ends(0), await cluster.ends(1)]).toEqual([
    'COMMITTED',
    [2, 2],
    [2, 2],
  ]);
});

test('a deleted topic needs no marker, but one that the coordinator has yet to hear of does', async () => {
  const { cluster, producer } = await begun();
  cluster.orders.push({ ...cluster.orders[1], partition: 2, inSync: [2, 3] });
  await cluster.publish({}, [2, 3]);
  expect(await cluster.write(producer, 2)).toBe(0);
  const { next } = await cluster.end(producer, true);
  expect(await cluster.state()).toBe('COMMITTING');
  await cluster.publish();
  await cluster.wait(1000);
  expect(await cluster.ends(2)).toEqual([2, 2]);

  await cluster.write(next, 1);
  cluster.orders = [];
  await cluster.publish({ deletedTopicIds: [TOPIC_ID] });
  await cluster.end(next, true);
  expect(await cluster.state()).toBe('COMMITTED');
});

test('a batch is told to try again while the coordinator is away', async () => {
  const cluster = await TransactionCluster.start();
  const producer = await cluster.init();
  await cluster.change(cluster.coordinator, { leader: -1, leaderEpoch: 2 });
  expect(await cluster.write(producer, 1)).toBe('UNAVAILABLE');
  await cluster.elect(cluster.coordinator, 3);
  expect(await cluster.write(producer, 1)).toBe(0);
});

test('a batch is told to try again when a coordinator on its own shard cannot commit', async () => {
  const cluster = await TransactionCluster.start();
  const producer = await cluster.init();
  cluster.cutOff(3);
  expect(await cluster.outcomeAfter(6000, cluster.sendWrite(producer, 0))).toBe('UNAVAILABLE');
});

test('a partition that cannot commit its marker keeps no other waiting', async () => {
  const cluster = await TransactionCluster.start();
  await cluster.elect(cluster.orders[0], 2);
  const producer = await cluster.init();
  for (const partition of [0, 1]) await cluster.write(producer, partition);
  const heal = cluster.cutOff(3);
  for (const partition of [cluster.coordinator, cluster.orders[0]])
    await cluster.change(partition, { inSync: [1, 2] });
  await cluster.end(producer, true);
  await cluster.wait(10_000);
  expect((await cluster.call('transactionInspect')).partitions).toEqual([at(1)]);
  heal();
  await cluster.wait(10_000);
  expect([await cluster.state(), await cluster.ends(1)]).toEqual(['COMMITTED', [2, 2]]);
});

test('a marker that has committed is confirmed again without waiting for later records', async () => {
  const { cluster, producer } = await begun();
  const { serial } = await cluster.call('transactionEnlist', { producer, partitions: [at(1)] });
  const { next } = await cluster.end(producer, true);
  cluster.cutOff(3);
  await cluster.run(cluster.sendBatch(1, batchOf(1), { acks: 'leader' }));
  const markers = [{ ...next, serial, commit: true, partition: at(1) }];
  expect(await cluster.outcomeAfter(100, cluster.send('transactionMark', { markers }, 2))).toEqual({
    markers: [{}],
  });
});

test("an operator's marker ends only the transaction that it names", async () => {
  const { cluster, producer } = await begun();
  const mark = async (firstOffset) => {
    const markers = [{ ...producer, serial: NO_SERIAL, partition: at(1), firstOffset }];
    return (await cluster.call('transactionMark', { markers }, 2)).markers[0].failure?.message;
  };
  const open = await cluster.call('openTransactions', { partitions: [at(1)] }, 2);
  expect(open.partitions[0].transactions).toEqual([
    { producerId: producer.producerId, epoch: 0, firstOffset: 0 },
  ]);
  expect(await mark(1)).toMatch(/no open transaction from offset 1/);
  expect([await mark(0), await cluster.ends(1)]).toEqual([undefined, [2, 2]]);
});

test('bad requests are refused', async () => {
  const cluster = await TransactionCluster.start();
  expect(await cluster.end({ transactionalId: ID, producerId: 1, epoch: 0 }, true)).toBe(
    'UNKNOWN_TRANSACTION',
  );
  for (const request of [
    { timeoutMs: 0 },
    { timeoutMs: 900_001 },
    { transactionalId: '' },
    { transactionalId: 'x'.repeat(256) },
  ])
    expect(await cluster.init('first', request)).toBe('INVALID_ARGUMENT');
  expect(await cluster.call('transactionEnd')).toBe('INVALID_ARGUMENT');
  expect(await cluster.call('transactionInspect', {}, 2)).toBe('NOT_LEADER');
  const producer = await cluster.init();
  expect(await cluster.end(producer, true)).toBe('INVALID_TRANSACTION_STATE');
  expect(await cluster.write(producer, 0, { acks: 'leader' })).toBe('INVALID_ARGUMENT');
  expect(await cluster.write(producer, 0, { transactionalId: undefined })).toBe('INVALID_ARGUMENT');
  expect(await cluster.write({ ...producer, producerId: 5 }, 0)).toBe('PRODUCER_FENCED');
  const noProducer = await cluster.run(
    cluster.sendBatch(0, batchOf(1, { transactional: true }), { transactionalId: ID }),
  );
  expect(noProducer.error.code).toBe('INVALID_BATCH');
  expect([await cluster.state(), await cluster.ends(0)]).toEqual(['EMPTY', [0, 0]]);
});
