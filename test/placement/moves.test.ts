import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { expect, onTestFinished, test } from 'vitest';

const PARTITIONS = 4;

async function start(size, replicas) {
  const cluster = await startCluster({ size, topics: [{ name: 't', partitions: PARTITIONS, replicas }] });
  const { brokers } = cluster;
  const admin = new Admin({ brokers });
  const producer = new Producer({ brokers });
  onTestFinished(async () => {
    await Promise.allSettled([producer.close(), admin.close()]);
    await cluster.close();
  });

  const sent = Array.from({ length: PARTITIONS }, () => []);
  const sendRound = () =>
    Promise.all(
      sent.map(async (values, partition) => {
        const value = `${partition}:${values.length}`;
        await producer.send({ topic: 't', partition, value });
        values.push(value);
      }),
    );
  await sendRound();

  return {
    cluster,
    admin,
    counts: async () => (await admin.describeCluster()).brokers.map((broker) => broker.replicaCount),
    /** Keeps writing until the change has been made and its moves have ended. */
    async underLoad(change) {
      let isDone = false;
      const changing = (async () => {
        await change();
        await admin.waitForMoves();
      })().finally(() => {
        isDone = true;
      });
      const writing = (async () => {
        while (!isDone) await sendRound();
        await sendRound();
      })();
      await Promise.all([changing, writing]);
    },
    async expectEveryRecord() {
      const consumer = new Consumer({ brokers: cluster.brokers, topics: ['t'] });
      onTestFinished(() => consumer.close());
      const read = sent.map(() => []);
      for await (const batch of consumer.batches({ untilEnd: true })) {
        for (const { partition, value } of batch) read[partition].push(String(value));
      }
      expect(read).toEqual(sent);
    },
  };
}

test('a new broker fills, and a drained one empties and is removed, under load and with no record lost', async () => {
  const { cluster, admin, counts, underLoad, expectEveryRecord } = await start(3, 3);
  await underLoad(async () => {
    await cluster.addBroker();
    await expect.poll(counts, { timeout: 30_000 }).toEqual([3, 3, 3, 3]);
  });
  await underLoad(() => admin.drainBroker(1));
  expect(await counts()).toEqual([0, 4, 4, 4]);
  await cluster.stopBroker(1);
  expect(await admin.removeBroker(1)).toMatchObject({ removed: true, replacedCount: 0 });
  expect(await counts()).toEqual([4, 4, 4]);
  await expectEveryRecord();
});

test('a sole replica moves, and the replica count rises and falls, under load and with no record lost', async () => {
  const { admin, counts, underLoad, expectEveryRecord } = await start(3, 1);
  await underLoad(() => admin.reassign({ topic: 't', partition: 0, replicas: [3] }));
  expect((await admin.describeTopic('t')).partitions[0]).toMatchObject({ leader: 3, replicas: [3] });
  await underLoad(() => admin.alterTopic('t', { replicas: 3 }));
  expect(await counts()).toEqual([4, 4, 4]);
  await underLoad(() => admin.alterTopic('t', { replicas: 2 }));
  expect((await counts()).sort()).toEqual([2, 3, 3]);
  await expectEveryRecord();
});

test('records are deleted only up to the end, and a replica made afterwards starts where they stop', async () => {
  const { admin, underLoad } = await start(2, 1);
  const first = { topic: 't', partition: 0 };
  await expect(admin.deleteRecords({ ...first, beforeOffset: 2 })).rejects.toMatchObject({
    code: 'OFFSET_OUT_OF_RANGE',
  });
  expect(await admin.deleteRecords({ ...first, beforeOffset: 1 })).toEqual({ startOffset: 1 });
  expect(await admin.deleteRecords({ ...first, beforeOffset: 0 })).toEqual({ startOffset: 1 });
  await underLoad(() => admin.reassign({ ...first, replicas: [2] }));
  const offsets = await admin.listOffsets('t', { timestamp: 0 });
  expect(offsets.map(({ startOffset, offsetAtTime }) => [startOffset, offsetAtTime])).toEqual([
    [1, 1],
    [0, 0],
    [0, 0],
    [0, 0],
  ]);
});
