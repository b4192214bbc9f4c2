import { ClusterView, MetadataUpdate } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { Nodes } from './nodes.js';

function clusterOf(brokers) {
  const cluster = new ClusterView();
  cluster.apply(MetadataUpdate.fromPartial({ brokers }));
  return cluster;
}

test('node ids are distinct int32s whatever the broker ids, in whichever order brokers were heard of', () => {
  const shards = Array(3).fill({ main: { host: 'h', port: 1 } });
  const brokers = [1, 1_000_001, 2 ** 31 - 1].map((id) => ({ id, shards }));
  const idsOf = (all) => new Nodes(clusterOf(all), 'main').all.map(({ nodeId }) => nodeId);
  expect(idsOf(brokers)).toEqual([
    1,
    1_000_002,
    2_000_001,
    1_000_001,
    2_000_002,
    3_000_001,
    2 ** 31 - 1,
    999_999,
    1_999_999,
  ]);
  expect(idsOf(brokers.toReversed())).toEqual(idsOf(brokers));
});

test('a broker whose id a shard had moves only that shard', () => {
  const shards = Array(2).fill({ main: { host: 'h', port: 1 } });
  const nodes = new Nodes(clusterOf([1, 2, 3, 1_000_001].map((id) => ({ id, shards }))), 'main');
  expect([1, 2, 3].map((brokerId) => nodes.idOf({ brokerId, shard: 1 }))).toEqual([
    1_000_004, 1_000_002, 1_000_003,
  ]);
});

test("nodes have the listener's addresses, and the controller is a live one", () => {
  const main = { host: 'inside', port: 1 };
  const cluster = clusterOf([
    { id: 1, live: false, shards: [{ main, external: { host: 'outside', port: 2 } }] },
    { id: 2, live: true, shards: [{ main }] },
  ]);
  const nodes = new Nodes(cluster, 'external');
  expect(nodes.all.map(({ host }) => host)).toEqual(['outside', 'inside']);
  expect(nodes.controllerId(1)).toBe(2);
});
