import { DataCalls } from '@tailrace/rpc';
import { expect, test, vi } from 'vitest';
import { Core } from '../core/core.js';
import { ShardRig, TOPIC_ID } from '../shard/shard.fixture.js';

const partitions = Array(20_000).fill({ topicId: TOPIC_ID, partition: 0, leaderEpoch: 1 });

test('a long request for offsets is answered whole, and given up once its client has gone', async () => {
  const rig = await ShardRig.start();
  const { connection } = await rig.connect();
  const answer = await rig.run(connection.call(DataCalls.offsets, { partitions: partitions.slice(0, 2500) }));
  expect(answer.partitions).toHaveLength(2500);

  const lookUp = vi.spyOn(Core.prototype, 'offsets').mockImplementation(() => {
    connection.close();
    return new Promise((resolve) => rig.clientProcess.clock.after(1, () => resolve(answer.partitions[0])));
  });
  await expect(rig.run(connection.call(DataCalls.offsets, { partitions }))).rejects.toThrow();
  await rig.simulation.runFor(5000);
  expect(lookUp).toHaveBeenCalledTimes(1000);
  lookUp.mockRestore();
});
