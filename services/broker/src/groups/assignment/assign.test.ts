import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assign } from './assign.js';

const range = (count) => Array.from({ length: count }, (_, index) => index);
const partitionsOf = ({ id, partitionCount }) =>
  range(partitionCount).map((partition) => ({ topicId: id, partition }));
const topicsOf = (sizes) => sizes.map((partitionCount, index) => ({ id: `t${index}`, partitionCount }));
const holding = (members, target) =>
  members.map((each) => ({ ...each, held: target.partitionsOf.get(each.id) ?? [] }));
const loadsOf = (members, target) => holding(members, target).map(({ held }) => held.length);
const movesOf = (members, ownerOf) =>
  members.flatMap(({ id, held }) => held.filter((at) => ownerOf(at) !== id)).length;
const squares = (loads) => loads.reduce((sum, load) => sum + load * load, 0);

function group(topics, subscriptions) {
  return subscriptions.map((indexes, id) => ({
    id: `m${id}`,
    topics: indexes.map((index) => topics[index]),
    held: [],
  }));
}

test.each([
  { name: 'equal subscriptions', sizes: [7], subscriptions: [[0], [0], [0]], loads: [3, 2, 2] },
  { name: 'more members than partitions', sizes: [1], subscriptions: [[0], [0]], loads: [1, 0] },
  { name: 'a topic that one member alone wants', sizes: [4, 4], subscriptions: [[0, 1], [0]], loads: [4, 4] },
  { name: 'a chain of subscriptions', sizes: [6, 3], subscriptions: [[0], [0, 1], [1]], loads: [3, 3, 3] },
  { name: 'a member whose topics do not exist', sizes: [2], subscriptions: [[], [0]], loads: [0, 2] },
])('$name give loads of $loads', ({ sizes, subscriptions, loads }) => {
  const members = group(topicsOf(sizes), subscriptions);
  expect(loadsOf(members, assign(members))).toEqual(loads);
});

test('each topic stays spread as members come one by one', () => {
  const topics = topicsOf([12, 12, 12, 24]);
  let members = [];
  for (const count of [1, 2, 3, 4, 5, 6]) {
    members.push({ id: `m${count}`, topics, held: [] });
    members = holding(members, assign(members));
    for (const { id, partitionCount } of topics) {
      const counts = members.map(({ held }) => held.filter(({ topicId }) => topicId === id).length);
      for (const each of counts) expect(Math.abs(each - partitionCount / count)).toBeLessThanOrEqual(1);
    }
  }
});

function anyGroup({ maxMembers, maxTopics, maxSize }) {
  const sizes = fc.array(fc.integer({ min: 1, max: maxSize }), {
    minLength: 1,
    maxLength: maxTopics,
    size: 'max',
  });
  return sizes.chain((each) => {
    const topics = topicsOf(each);
    const all = topics.flatMap(partitionsOf);
    const subscriptions = fc.array(fc.subarray(range(topics.length)), {
      minLength: 1,
      maxLength: maxMembers,
      size: 'max',
    });
    const holders = fc.array(fc.nat(maxMembers), { minLength: all.length, maxLength: all.length });
    return fc.tuple(subscriptions, holders).map(([subscribed, holderOf]) => ({
      all,
      members: group(topics, subscribed).map((member, index) => ({
        ...member,
        held: all.filter((_, at) => holderOf[at] === index),
      })),
    }));
  });
}

const subscribersOf = (members, at) =>
  members.filter(({ topics }) => topics.some(({ id }) => id === at.topicId));

/** Tries every assignment. */
function bestPossible(members, all) {
  const owners = new Map();
  let best = [Infinity, Infinity];
  const visit = ([at, ...rest]) => {
    if (at) {
      for (const { id } of subscribersOf(members, at)) {
        owners.set(at, id);
        visit(rest);
      }
      return;
    }
    const balance = squares(
      members.map(({ id }) => [...owners.values()].filter((owner) => owner === id).length),
    );
    const moves = movesOf(members, (each) => owners.get(each));
    if (balance < best[0] || (balance === best[0] && moves < best[1])) best = [balance, moves];
  };
  visit(all.filter((at) => subscribersOf(members, at).length > 0));
  return best;
}

test('no assignment is more even, and none as even moves fewer partitions', () => {
  const property = fc.property(anyGroup({ maxMembers: 4, maxTopics: 4, maxSize: 2 }), ({ members, all }) => {
    const target = assign(members);
    const outcome = [squares(loadsOf(members, target)), movesOf(members, (at) => target.ownerOf.get(at))];
    expect(outcome).toEqual(bestPossible(members, all));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('each partition goes to exactly one of its subscribers, and a second run moves nothing', () => {
  const property = fc.property(
    anyGroup({ maxMembers: 12, maxTopics: 8, maxSize: 20 }),
    ({ members, all }) => {
      const target = assign(members);
      const settled = holding(members, target);
      const wanted = all.filter((at) => subscribersOf(members, at).length > 0);
      expect(settled.flatMap(({ held }) => held)).toHaveLength(wanted.length);
      expect(
        wanted.filter((at) => !subscribersOf(members, at).some(({ id }) => id === target.ownerOf.get(at))),
      ).toEqual([]);
      const again = assign(settled);
      expect(movesOf(settled, (at) => again.ownerOf.get(at))).toBe(0);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('among 10,000 partitions and 500 members, a newcomer takes only its share', () => {
  const topics = topicsOf(Array(100).fill(100));
  const members = range(500).map((id) => ({ id: `m${id}`, topics, held: [] }));
  const before = holding(members, assign(members.slice(1)));
  const target = assign(before);
  expect(new Set(loadsOf(members, target))).toEqual(new Set([20]));
  expect(movesOf(before, (at) => target.ownerOf.get(at))).toBe(20);
});
