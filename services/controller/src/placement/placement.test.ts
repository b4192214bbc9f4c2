import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replicaIds } from './cluster-load.js';
import { evenLeaders } from './even-leaders.js';
import { Layout, spread } from './layout.fixture.js';

const shards = (count) => ({ shards: new Array(count).fill({}) });
const upTo = (max) => fc.integer({ min: 1, max });
const several = (each) => fc.array(each, { minLength: 1, maxLength: 8 });
const places = (partitions) =>
  partitions.map(({ replicas }) => replicas.map(({ brokerId, shard }) => `${brokerId}.${shard}`)).join(' ');

test.each([
  { name: 'goes round brokers, then shards', brokers: [2, 2], before: 0, expected: '1.0 2.0 1.1 2.1 1.0' },
  { name: 'starts at the least loaded broker', brokers: [1, 1, 1], before: 1, expected: '2.0 3.0' },
  { name: 'starts at the least loaded shard', brokers: [3], before: 2, expected: '1.2 1.0' },
])('placement $name', ({ brokers, before, expected }) => {
  const layout = new Layout(brokers.map(shards));
  if (before > 0) layout.create('before', before, 1);
  expect(places(layout.create('t', expected.split(' ').length, 1))).toBe(expected);
});

test('a topic is not piled on an empty broker', () => {
  const layout = new Layout(1);
  layout.create('before', 9, 1);
  layout.setBroker(2);
  layout.create('t', 5, 1);
  expect(layout.counts('t')).toEqual([2, 3]);
});

test('any run of topics leaves each topic, and the cluster, even, and gives balancing nothing to do', () => {
  const property = fc.property(
    several(upTo(5)),
    several(fc.tuple(upTo(40), upTo(4))),
    (shardCounts, topics) => {
      const layout = new Layout(shardCounts.map(shards));
      for (const [index, [partitionCount, replicas]] of topics.entries()) {
        const name = `t${index}`;
        const replicaCount = Math.min(replicas, shardCounts.length);
        const partitions = layout.create(name, partitionCount, replicaCount);
        for (const partition of partitions) expect(new Set(replicaIds(partition)).size).toBe(replicaCount);
        for (const counts of [layout.counts(name), layout.counts(), layout.leaderCounts(name)]) {
          expect(spread(counts)).toBeLessThanOrEqual(1);
        }
        expect(spread(layout.leaderCounts())).toBeLessThanOrEqual(2);
        const placed = partitions.flatMap((partition) => partition.replicas);
        for (const broker of layout.state.brokers.values()) {
          const own = placed.filter(({ brokerId }) => brokerId === broker.id);
          const ofTopic = broker.shards.map((_, shard) => own.filter((each) => each.shard === shard).length);
          expect(Math.max(spread(ofTopic), spread(layout.state.shardReplicas(broker)))).toBeLessThanOrEqual(
            1,
          );
        }
      }
      expect(layout.plan({ balanceFully: true })).toBe(false);
    },
  );
  fc.assert(property, { seed: 1 });
});

test('replicas share a rack only when there are too few racks', () => {
  const property = fc.property(
    several(fc.constantFrom(...'abcd')),
    upTo(30),
    upTo(4),
    (racks, count, wanted) => {
      const replicaCount = Math.min(wanted, racks.length);
      const layout = new Layout(racks.map((rack) => ({ rack })));
      for (const partition of layout.create('t', count, replicaCount)) {
        const used = new Set(replicaIds(partition).map((id) => racks[id - 1]));
        expect(used.size).toBe(Math.min(replicaCount, new Set(racks).size));
      }
    },
  );
  fc.assert(property, { seed: 1 });
});

test.each([
  { brokers: 3, replicas: 3, topics: 1 },
  { brokers: 4, replicas: 2, topics: 1 },
  { brokers: 6, replicas: 3, topics: 1 },
  { brokers: 6, replicas: 3, topics: 360 },
])("every peer is next in line for some of a broker's partitions: %o", ({ brokers, replicas, topics }) => {
  const layout = new Layout(brokers);
  for (let topic = 0; topic < topics; topic++) layout.create(`t${topic}`, 360 / topics, replicas);
  const fairShare = 360 / brokers / (brokers - 1);
  for (let id = 1; id <= brokers; id++) {
    const heirs = layout.counts(undefined, (each) => (each.leader === id ? [replicaIds(each)[1]] : []));
    heirs.splice(id - 1, 1);
    expect(Math.min(...heirs)).toBeGreaterThan(0);
    expect(Math.max(...heirs)).toBeLessThanOrEqual(2 * fairShare);
  }
});

test("a broker's leaders are spread over its shards", () => {
  const leaders = new Layout([3, 3, 3].map(shards)).create('t', 9, 3).map(({ replicas }) => replicas[0]);
  expect(new Set(leaders.map(({ brokerId, shard }) => `${brokerId}.${shard}`)).size).toBe(9);
});

test('leaderships pass along a chain to a broker that shares nothing with the busiest', () => {
  const leaderships = [
    { choices: [1, 2], leader: 1 },
    { choices: [1, 2], leader: 1 },
    { choices: [2, 3], leader: 2 },
  ];
  evenLeaders(leaderships);
  expect(leaderships.map(({ leader }) => leader).sort()).toEqual([1, 2, 3]);
});

test('brokers that are down or draining get nothing while others can take it', () => {
  const layout = new Layout([{}, { live: false }, {}, { draining: true }, {}]);
  layout.create('t', 4, 3);
  expect(layout.counts()).toEqual([4, 0, 4, 0, 4]);
});

test('during a rolling restart a topic gets all its replicas, and the live ones lead and are in sync', () => {
  const layout = new Layout([{}, { live: false }, {}]);
  layout.create('t', 4, 3);
  expect(layout.counts()).toEqual([4, 4, 4]);
  expect(layout.counts('t', ({ inSync }) => inSync)).toEqual([4, 0, 4]);
  expect(layout.counts('t', ({ leader }) => [leader])).toEqual([2, 0, 2]);
});

test.each([
  { brokers: 2, replicas: undefined, cause: /has 2, with 2 live.*--default-replicas/ },
  { brokers: 2, replicas: 3, cause: /lower the replicas asked for/ },
  { brokers: [{}, {}, { draining: true }], replicas: 3, cause: /2 that are not draining/ },
  { brokers: [{}, { live: false }, { live: false }], replicas: 3, cause: /with 2 live.*with 1 live/ },
])('too few brokers are refused with $cause', ({ brokers, replicas, cause }) => {
  expect(() => new Layout(brokers).create('t', 1, replicas)).toThrow(
    expect.objectContaining({ code: 'NOT_ENOUGH_BROKERS', message: expect.stringMatching(cause) }),
  );
});

test('added partitions even out their topic and leave the old ones alone', () => {
  const layout = new Layout(4);
  const before = [...layout.create('t', 3, 2)];
  layout.alter('t', { partitions: 6 });
  expect(layout.partitions('t').slice(0, 3)).toEqual(before);
  expect(layout.counts()).toEqual([3, 3, 3, 3]);
  expect(() => layout.alter('t', { partitions: 5 })).toThrow('cannot be removed');
});

test('the minimum in-sync set reaches the partitions with the setting, and cannot exceed the replica count', () => {
  const layout = new Layout(3);
  const minimums = () => layout.partitions('t').map(({ minInSync }) => minInSync);
  layout.create('t', 2, 3);
  expect(minimums()).toEqual([2, 2]);
  layout.alter('t', { setConfig: { 'min.insync.replicas': '3' } });
  expect(minimums()).toEqual([3, 3]);
  expect(() => layout.alter('t', { replicas: 2 })).toThrow('above the replica count of 2');
  expect(() => layout.create('u', 1, 1, { 'min.insync.replicas': '2' })).toThrow('above the replica count');
  layout.alter('t', { resetConfig: ['min.insync.replicas'] });
  expect(minimums()).toEqual([2, 2]);
});
