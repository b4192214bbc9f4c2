import { encodeMessage } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { creation, SimulatedCluster } from './cluster.fixture.js';
import { SHARED_UPDATES } from './control-service.js';

test('brokers share the bytes of an update or a snapshot, but only until the next change', async () => {
  const cluster = await SimulatedCluster.start();
  const brokers = [await cluster.addBroker(1), await cluster.addBroker(2)];
  const bytesOf = (update) => SHARED_UPDATES.encode({ update }).finish();
  const snapshots = () => Promise.all(brokers.map(({ run }) => cluster.snapshotFor(run)));
  const [early, sameEarly] = await snapshots();
  expect(bytesOf(early)).toBe(bytesOf(sameEarly));

  await cluster.run(cluster.admin.createTopic(creation('t', { partitions: 3 })));
  const [first, second] = brokers.map(({ updates }) => updates.at(-1));
  expect(bytesOf(first)).toBe(bytesOf(second));
  const [update] = await snapshots();
  expect(SHARED_UPDATES.decode(encodeMessage(SHARED_UPDATES, { update })).update.partitions).toHaveLength(3);
});
