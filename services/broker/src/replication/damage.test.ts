import { DataCalls } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { batchOf, TOPIC_ID } from '../shard/shard.fixture.js';
import { Trio } from './trio.fixture.js';

const PAIR = { replicas: [1, 2].map((brokerId) => ({ brokerId, shard: 0 })), inSync: [1, 2], minInSync: 1 };
const BATCH_BYTES = batchOf(100).length;

/** Broker 1 has found its second batch damaged and given way to broker 2, which does not know of its own damage. */
async function bothDamaged(offsetOnSecond) {
  const trio = await Trio.start(PAIR);
  const { produce, connection } = await trio.brokers[1].connect();
  for (let count = 0; count < 3; count++) await trio.simulation.run(produce([batchOf(100)]));
  const sound = await trio.storedBytes(1);
  const flip = (id, offset) =>
    trio.brokers[id].machine.drive.flipByte(trio.segments(id)[0], offset * BATCH_BYTES + 90);
  flip(1, 1);
  flip(2, offsetOnSecond);
  const damaged = await trio.storedBytes(1);
  await trio.simulation.run(
    connection.call(DataCalls.verify, { topicId: TOPIC_ID, partition: 0, leaderEpoch: 1, offset: 1 }),
  );
  await trio.change({ leader: 2, leaderEpoch: 2, inSync: [2] });
  return { trio, sound, damaged };
}

test('a damaged replica is discarded only once its leader has mended itself from it', async () => {
  const { trio, sound } = await bothDamaged(2);
  expect([await trio.storedBytes(1), await trio.storedBytes(2)]).toEqual([sound, sound]);
});

test('a damaged replica is kept while its leader is not sound', async () => {
  const { trio, damaged } = await bothDamaged(1);
  expect(await trio.storedBytes(1)).toBe(damaged);
  expect(trio.brokers[2].logged).toContainEqual(expect.stringContaining('No other replica could restore it'));
});
