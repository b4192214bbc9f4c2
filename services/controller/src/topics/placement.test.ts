import fc from 'fast-check';
import { expect, test } from 'vitest';
import { placePartitions } from './placement.js';

const candidates = (loads) => loads.map((shardReplicas, brokerId) => ({ brokerId, shardReplicas }));
const spread = (counts) => Math.max(...counts) - Math.min(...counts);
const sum = (counts) => counts.reduce((total, count) => total + count, 0);

test.each([
  {
    name: 'goes round brokers, then shards',
    loads: [
      [0, 0],
      [0, 0],
    ],
    expected: '0.0 1.0 0.1 1.1 0.0',
  },
  { name: 'starts at the least loaded broker', loads: [[2], [1], [2]], expected: '1.0 0.0' },
  { name: 'starts at the least loaded shard', loads: [[1, 1, 0]], expected: '0.2 0.0' },
  { name: 'does not pile a topic on an empty broker', loads: [[9], [0]], expected: '1.0 0.0 1.0 0.0' },
])('placement $name', ({ loads, expected }) => {
  const placed = placePartitions(candidates(loads), expected.split(' ').length);
  expect(placed.map(({ brokerId, shard }) => `${brokerId}.${shard}`).join(' ')).toBe(expected);
});

test('any run of topics leaves each topic, and the cluster, even to within one', () => {
  const counts = (max) => fc.array(fc.integer({ min: 1, max }), { minLength: 1, maxLength: 8 });
  const property = fc.property(counts(5), counts(40), (shardCounts, partitionCounts) => {
    const empty = () => shardCounts.map((count) => new Array(count).fill(0));
    const cluster = empty();
    for (const partitionCount of partitionCounts) {
      const topic = empty();
      for (const { brokerId, shard } of placePartitions(candidates(cluster), partitionCount)) {
        topic[brokerId][shard]++;
        cluster[brokerId][shard]++;
      }
      for (const loads of [topic, cluster]) {
        expect(Math.max(spread(loads.map(sum)), ...loads.map(spread))).toBeLessThanOrEqual(1);
      }
    }
  });
  fc.assert(property, { seed: 1 });
});
