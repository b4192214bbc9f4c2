import { expect, test } from 'vitest';
import { Layout } from './layout.fixture.js';

/** Adds partitions 1 to 4, all on one shard. */
function grow(layout, replica) {
  const partitions = [4, 3, 2, 1].map((partition) => ({ partition, replicas: [replica] }));
  layout.alter('t', { partitions: 5, placement: { partitions } });
}

test('given replicas are kept through balancing, and the request can be repeated', () => {
  const layout = new Layout([{ shards: [{}, {}] }, {}]);
  const replica = { brokerId: 1, shard: 1 };
  layout.create('t', 1, 1);
  grow(layout, replica);
  grow(layout, replica);
  layout.settle({ balanceFully: true });
  expect(layout.partitions('t').slice(1)).toMatchObject(Array(4).fill({ leader: 1, replicas: [replica] }));
});

test.each([
  [{ brokerId: 9 }, 'There is no broker 9'],
  [{ brokerId: 1, shard: 1 }, 'no shard 1'],
  [{ brokerId: 2 }, 'draining'],
  [{ brokerId: 3 }, 'None of its brokers is live'],
])('the replica %j is refused', (replica, message) => {
  const layout = new Layout([{}, { draining: true }, { live: false }]);
  layout.create('t', 1, 1);
  expect(() => grow(layout, replica)).toThrow(
    expect.objectContaining({ field: 'placement', message: expect.stringContaining(message) }),
  );
});
