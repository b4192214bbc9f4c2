import { deferred } from '@tailrace/platform';
import { readIntactBatches } from '@tailrace/storage';
import { expect, test, vi } from 'vitest';
import { GroupCluster, idOf } from '../groups/groups.fixture.js';

vi.mock('@tailrace/storage', async (original) => {
  const storage = await original();
  return { ...storage, readIntactBatches: vi.fn(storage.readIntactBatches) };
});

test('a deleted group stays deleted when compaction overtakes a slow replay', async () => {
  const cluster = await GroupCluster.start({
    config: { 'segment.ms': '1000', 'min.compaction.lag.ms': '-1' },
  });
  const partitions = [{ topicId: idOf('orders'), partition: 0, position: { offset: 7 } }];
  await cluster.call('groupCommit', { partitions });
  await cluster.wait(2000);
  await cluster.call('groupForget');
  await cluster.wait(2000);

  // The replay reads the commit, and then waits while compaction does all that it may.
  const resumed = deferred();
  const read = readIntactBatches.getMockImplementation();
  readIntactBatches.mockImplementationOnce((...given) => read(...given).finally(() => resumed.promise));
  await cluster.elect(1);
  Object.assign(cluster.config, { 'min.compaction.lag.ms': '0', 'delete.retention.ms': '0' });
  await cluster.publish();
  await cluster.wait(30_000);
  const [log] = readIntactBatches.mock.lastCall;
  expect(log.compaction.cleanOffset).toBe(log.end.offset);
  resumed.resolve();
  await cluster.wait(30_000);
  expect((await cluster.call('groupList', { partitions: [0] })).groups).toEqual([]);
  expect(log.compaction.tombstones).toEqual([]);
});
