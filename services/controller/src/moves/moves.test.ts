import { candidatesOf } from '@tailrace/rpc';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withInSync, withUnsure } from '../partitions/transitions.js';
import { plannedIds, replicaIds } from '../placement/cluster-load.js';
import { Layout, spread } from '../placement/layout.fixture.js';
import { decideCancellation, decideDrain, decideReassignment, decideRebalance } from './move-decisions.js';
import { addedIds } from './moves.js';
import { MAX_INCOMING } from './plan.js';
import { decideRemoval } from './removal.js';

const FIRST = { topic: 't', partition: 0 };
const upTo = (max) => fc.integer({ min: 1, max });
const refusal = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });

/** One partition on the first brokers, led by broker 1. */
function single(brokers, replicas) {
  const layout = new Layout(brokers);
  layout.create('t', 1, replicas);
  const now = () => layout.partitions('t')[0];
  return {
    layout,
    now,
    edit: (transition) => layout.apply({ partitions: [transition(now())] }),
    reassign: (brokerIds) => layout.decide(decideReassignment, { ...FIRST, brokerIds }),
    cancel: () => layout.decide(decideCancellation, FIRST),
  };
}

describe('a move', () => {
  test('removes nothing until every target replica is in sync, sure and live', () => {
    const { layout, now, edit, reassign } = single(5, 3);
    reassign([4, 5, 3]);
    layout.catchUp((id) => id === 4);
    expect(layout.plan()).toBe(false);
    layout.catchUp();
    edit((partition) => withUnsure(partition, 3));
    expect(layout.plan()).toBe(false);
    layout.catchUp();
    layout.setBroker(5, { live: false });
    expect(layout.plan()).toBe(false);
    expect(now()).toMatchObject({ leader: 1, inSync: [1, 2, 3, 4, 5] });
    layout.setBroker(5, { live: true });
    layout.plan();
    expect(now()).toMatchObject({ leader: 4, leaderEpoch: 1, inSync: [4, 5, 3], target: [], origin: [] });
  });

  test('that only reorders ends at once, even with a replica out of sync', () => {
    const { edit, reassign } = single(3, 3);
    edit((partition) => withInSync(partition, [1, 2]));
    expect(reassign([2, 3, 1])).toMatchObject({ inSync: [2, 1], target: [] });
  });

  test('can be replaced, and then cancelled, back to where the first began', () => {
    const { now, reassign, cancel } = single(5, 2);
    reassign([3, 4]);
    expect(replicaIds(reassign([5, 4]))).toEqual([1, 2, 4, 5]);
    expect([cancel().cancelled, cancel().cancelled]).toEqual([true, false]);
    expect([replicaIds(now()), now().target]).toEqual([[1, 2], []]);
  });

  test('that is cancelled keeps an added replica while the old ones are behind', () => {
    const { layout, now, edit, reassign, cancel } = single(5, 3);
    reassign([1, 4, 5]);
    edit((partition) => withInSync(partition, [1, 4]));
    expect(cancel().partition).toMatchObject({ inSync: [1, 4], target: [1, 2, 3] });
    layout.settle();
    expect(replicaIds(now())).toEqual([1, 2, 3]);
  });

  test.each([
    { ids: [1], error: refusal('INVALID_ARGUMENT', 'replica count of "t" is 2') },
    { ids: [1, 1], error: refusal('INVALID_ARGUMENT', 'different brokers') },
    { ids: [1, 9], error: refusal('UNKNOWN_BROKER', 'are: 1, 2, 3, 4') },
    { ids: [1, 3], error: refusal('INVALID_ARGUMENT', 'draining') },
    { ids: [1, 4], error: refusal('INVALID_ARGUMENT', 'not live') },
  ])('to $ids is refused', ({ ids, error }) => {
    expect(() => single([{}, {}, { draining: true }, { live: false }], 2).reassign(ids)).toThrow(error);
  });

  test('never takes away a copy that is needed, whatever is asked and whoever falls behind', () => {
    const step = fc.tuple(fc.nat(5), fc.shuffledSubarray([1, 2, 3, 4, 5], { minLength: 5 }), upTo(4));
    const property = fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
      const { layout, now, edit, reassign, cancel } = single(5, 3);
      const replicaCount = () => layout.state.topicNamed('t').topic.replicaCount;
      for (const [kind, ids, count] of steps) {
        if (kind === 0) layout.catchUp((id) => ids.indexOf(id) < count);
        if (kind === 1)
          edit((p) => withInSync(p, [p.leader, ...p.inSync.filter((id) => ids.indexOf(id) > count)]));
        const before = now();
        if (kind === 2) reassign(ids.slice(0, replicaCount()));
        if (kind === 3 && before.origin.length === replicaCount()) cancel();
        if (kind === 4) layout.alter('t', { replicas: count });
        if (kind === 5) layout.plan();

        const after = now();
        expect(before.inSync).toEqual(expect.arrayContaining(after.inSync));
        if (candidatesOf(before).some((id) => !replicaIds(after).includes(id))) {
          expect(after.inSync).toEqual(
            expect.arrayContaining(after.target.length > 0 ? after.origin : replicaIds(after)),
          );
        }
      }
      layout.settle();
      expect([now().inSync.length, now().replicas.length]).toEqual([replicaCount(), replicaCount()]);
      expect(now().minInSync).toBe(replicaCount() >= 3 ? 2 : 1);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test('a new replica count is reached by moves, and the minimum counts only replicas that have arrived', () => {
  const layout = new Layout(3);
  layout.create('t', 30, 1);
  layout.alter('t', { replicas: 3 });
  layout.plan();
  expect(layout.partitions().every(({ minInSync }) => minInSync === 1)).toBe(true);
  expect(layout.settle()).toBe(60);
  expect(layout.partitions().every(({ minInSync }) => minInSync === 2)).toBe(true);
  layout.alter('t', { replicas: 1 });
  expect(layout.settle()).toBe(0);
  expect(layout.counts()).toEqual([10, 10, 10]);
  expect(() => layout.alter('t', { replicas: 4 })).toThrow(refusal('NOT_ENOUGH_BROKERS', 'has 3'));
});

describe('balancing', () => {
  test('fills a new broker a few replicas at a time, and copies no more than it must', () => {
    const topics = fc.array(fc.tuple(upTo(60), upTo(3)), { minLength: 1, maxLength: 4 });
    const property = fc.property(fc.integer({ min: 3, max: 6 }), topics, (brokers, sizes) => {
      const layout = new Layout(brokers);
      for (const [index, size] of sizes.entries()) layout.create(`t${index}`, ...size);
      layout.setBroker(brokers + 1);
      layout.plan();
      expect(layout.counts(undefined, addedIds).at(-1)).toBeLessThanOrEqual(MAX_INCOMING);
      const copied = layout.settle();
      expect(spread(layout.counts())).toBeLessThanOrEqual(1);
      expect(copied).toBeLessThanOrEqual(layout.counts().at(-1) + 1);
    });
    fc.assert(property, { seed: 1 });
  });

  test('gives a new broker its share of each topic and of the leaders', () => {
    const layout = new Layout(3);
    for (const name of 'ab') layout.create(name, 24, 3);
    layout.setBroker(4);
    layout.settle();
    for (const counts of [layout.counts('a'), layout.counts('b'), layout.leaderCounts()]) {
      expect(spread(counts)).toBeLessThanOrEqual(2);
    }
  });

  test('comes to an end with any racks, with each partition in as many racks as it can be', () => {
    const racks = fc.array(fc.constantFrom(...'abcd'), { minLength: 4, maxLength: 8 });
    const property = fc.property(racks, upTo(40), upTo(3), (names, partitions, replicas) => {
      const layout = new Layout(names.slice(0, 3).map((rack) => ({ rack })));
      layout.create('t', partitions, replicas);
      for (const [index, rack] of names.entries()) layout.setBroker(index + 1, { rack });
      layout.settle({ balanceFully: true });
      for (const partition of layout.partitions()) {
        const used = new Set(replicaIds(partition).map((id) => names[id - 1]));
        expect(used.size).toBe(Math.min(replicas, new Set(names).size));
      }
    });
    fc.assert(property, { seed: 1 });
  });

  test('moves nothing because a broker is down', () => {
    const layout = new Layout(4);
    layout.create('t', 20, 3);
    layout.setBroker(2, { live: false });
    layout.setBroker(5, { live: false });
    expect(layout.plan({ balanceFully: true })).toBe(false);
  });

  test("leaves an operator's choices alone until a rebalance", () => {
    const layout = new Layout(3);
    layout.create('t', 6, 2);
    for (let partition = 0; partition < 6; partition++) {
      layout.decide(decideReassignment, { topic: 't', partition, brokerIds: [1, 2] });
    }
    layout.settle();
    expect(layout.counts()).toEqual([6, 6, 0]);
    expect(layout.decide(decideRebalance)).toBe(3);
    layout.settle({ balanceFully: true });
    expect([layout.counts(), layout.leaderCounts()]).toEqual([
      [4, 4, 4],
      [2, 2, 2],
    ]);
    expect(decideRebalance(layout.state).change).toBeUndefined();
  });
});

describe('draining', () => {
  const drain = (layout, brokerId, undo = false) => layout.decide(decideDrain, { brokerId, undo });

  test('empties a broker evenly, and undoing it fills the broker again', () => {
    const layout = new Layout(5);
    layout.create('t', 100, 3);
    drain(layout, 2);
    layout.plan();
    expect(Math.max(...layout.counts('t', addedIds))).toBe(MAX_INCOMING);
    layout.settle();
    expect(layout.counts()).toEqual([75, 0, 75, 75, 75]);
    drain(layout, 2, true);
    layout.settle();
    expect(layout.counts()).toEqual([60, 60, 60, 60, 60]);
  });

  test('is refused when too few brokers would remain, and its moves cannot be cancelled', () => {
    const { layout, cancel } = single(4, 3);
    drain(layout, 1);
    expect(() => drain(layout, 2)).toThrow(refusal('NOT_ENOUGH_BROKERS', '"t" has a replica count of 3'));
    layout.plan();
    expect(cancel).toThrow('Undo the drain first');
  });

  test('waits while the only spare broker is down', () => {
    const { layout } = single([{}, {}, { live: false }], 2);
    drain(layout, 1);
    expect(layout.plan()).toBe(false);
  });
});

describe('removing a broker', () => {
  const remove = (layout, brokerId, acceptDataLoss = false) => {
    layout.setBroker(brokerId, { live: false });
    return layout.decide(decideRemoval, { brokerId, acceptDataLoss });
  };

  test('is refused while it is live and holds replicas', () => {
    expect(() => single(3, 3).layout.decide(decideRemoval, { brokerId: 2 })).toThrow('Drain it first');
  });

  test('replaces its replicas, and can be sent again', () => {
    const { layout, now } = single(4, 3);
    expect(remove(layout, 2)).toMatchObject({ removed: true, replacedCount: 1, shrunkCount: 0 });
    expect(now().minInSync).toBe(2);
    layout.settle();
    expect(now()).toMatchObject({ inSync: [1, 3, 4], minInSync: 2 });
    expect(layout.decide(decideRemoval, { brokerId: 2 })).toMatchObject({ removed: false });
  });

  test('shrinks partitions when no broker is spare, until one joins', () => {
    const { layout, now } = single(3, 3);
    expect(remove(layout, 2)).toMatchObject({ replacedCount: 0, shrunkCount: 1 });
    expect(layout.plan()).toBe(false);
    layout.setBroker(7);
    layout.settle();
    expect(now().inSync).toEqual([1, 3, 7]);
  });

  test('frees a move that was waiting for it', () => {
    const { layout, now, reassign } = single(4, 2);
    reassign([3, 4]);
    remove(layout, 4);
    layout.settle();
    expect([now().inSync.length, plannedIds(now()).includes(3)]).toEqual([2, true]);
  });

  test.each([
    { replicas: 1, expected: { leader: 2, inSync: [2] } },
    { replicas: 2, expected: { leader: 2, inSync: [2] } },
    { replicas: 3, expected: { leader: -1, eligible: [2, 3], unsure: [2, 3] } },
  ])('that alone holds every record of $replicas replicas needs consent', ({ replicas, expected }) => {
    const { layout, now, edit } = single(3, replicas);
    edit((partition) => ({ ...partition, inSync: [1] }));
    expect(() => remove(layout, 1)).toThrow(refusal('WOULD_LOSE_DATA', 't/0'));
    expect(remove(layout, 1, true).lost).toEqual({ count: 1, partitions: [FIRST] });
    expect(now()).toMatchObject(expected);
  });

  test('needs consent when only one unsure replica would be left', () => {
    const { layout, edit } = single(2, 2);
    edit((partition) => withUnsure(partition, 2));
    expect(() => remove(layout, 1)).toThrow(refusal('WOULD_LOSE_DATA', 't/0'));
  });
});
