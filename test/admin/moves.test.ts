import { Admin } from '@tailrace/admin';
import { startCluster } from '@tailrace/embedded';
import { expect, test } from 'vitest';

test('a move that cannot end is listed, waited for and cancelled', async () => {
  await using cluster = await startCluster({ size: 2, topics: [{ name: 't', replicas: 1 }] });
  await using admin = new Admin({ brokers: cluster.brokers, admin: cluster.admin });
  const name = { topic: 't', partition: 0 };
  const [from] = (await admin.describeTopic('t')).partitions[0].replicas;
  const to = 3 - from;
  await cluster.stopBroker(from);

  expect(await admin.reassign({ ...name, replicas: [to] })).toMatchObject({ target: [to] });
  const moves = [
    { ...name, origin: [from], target: [to], progress: [{ broker: to, inSync: false, recordsBehind: null }] },
  ];
  expect(await admin.listMoves()).toEqual(moves);
  const patience = new AbortController();
  const onProgress = (progress) => patience.abort(progress);
  await expect(admin.waitForMoves({ ...name, onProgress, signal: patience.signal })).rejects.toEqual({
    moves,
  });
  await expect(admin.waitForMoves({ emptying: from })).rejects.toThrow('is not being drained');

  expect(await admin.cancelMove(name)).toMatchObject({ cancelled: true });
  await cluster.startBroker(from);
  await admin.waitForMoves();
  expect(await admin.cancelMove(name)).toMatchObject({ cancelled: false, replicas: [from] });

  await expect(admin.drainBroker(9)).rejects.toMatchObject({ code: 'UNKNOWN_BROKER' });
  await expect(admin.removeBroker(1, { acceptDataLos: true })).rejects.toThrow('"acceptDataLoss"?');
  await expect(admin.deleteRecords({ ...name, beforeOffset: 5 })).rejects.toMatchObject({
    code: 'OFFSET_OUT_OF_RANGE',
  });
});

test('a watch gives a snapshot and then changes by name, until the client closes', async () => {
  await using cluster = await startCluster({ topics: ['first'] });
  await using admin = new Admin({ brokers: cluster.brokers });
  const changes = admin.watch();
  const next = async () => (await changes.next()).value;
  expect(await next()).toMatchObject({
    snapshot: true,
    brokers: [{ id: 1, live: true }],
    topics: [{ name: 'first' }],
  });
  await admin.createTopic({ name: 'second' });
  expect(await next()).toMatchObject({ snapshot: false, partitions: [{ topic: 'second', leader: 1 }] });
  await admin.deleteTopic('first');
  expect(await next()).toMatchObject({ deletedTopics: ['first'] });

  const waiting = next().catch((error) => error);
  await admin.close();
  expect(await waiting).toMatchObject({ code: 'CLOSED' });
});
