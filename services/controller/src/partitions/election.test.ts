import { Broker } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { Election } from './election.js';
import { partitionWith } from './partition.fixture.js';
import { ReplicaEnds } from './replica-ends.js';

function electionAmong({ live, stopped = [], draining = [] }, ends = new ReplicaEnds()) {
  const broker = (id) =>
    Broker.create({
      id,
      live: live.includes(id),
      stopped: stopped.includes(id),
      draining: draining.includes(id),
    });
  return new Election({ broker }, ends);
}

const VACANT = { leader: -1, inSync: [], eligible: [1, 2, 3], unsure: [1, 2, 3] };

test.each([
  { name: 'a dead follower leaves', live: [1, 2], after: { leader: 1, leaderEpoch: 0, inSync: [1, 2] } },
  { name: 'the next in sync succeeds', live: [2, 3], after: { leader: 2, leaderEpoch: 1, inSync: [2, 3] } },
  { name: 'the dead stay eligible below the minimum', live: [3], after: { leader: 3, eligible: [1, 2] } },
  { name: 'an unsure one is passed over', live: [2, 3], before: { unsure: [2] }, after: { leader: 3 } },
  { name: 'a draining one is passed over', live: [2, 3], draining: [2], after: { leader: 3 } },
  {
    name: 'one being moved away is passed over',
    live: [2, 3],
    before: { target: [3, 1] },
    after: { leader: 3 },
  },
  { name: 'a draining one is better than none', live: [2], draining: [2], after: { leader: 2 } },
  {
    name: 'an eligible one succeeds',
    live: [2, 3],
    before: { inSync: [1], eligible: [3] },
    after: { leader: 3, inSync: [3], eligible: [1] },
  },
  { name: 'nobody is deposed without a successor', live: [] },
  { name: 'nobody is elected from outside', live: [3], before: { inSync: [1, 2] } },
  { name: 'one unsure replica deposes nobody', live: [2], before: { unsure: [2] } },
  {
    name: 'a stopped leader stays eligible',
    live: [],
    stopped: [1],
    before: { inSync: [1], minInSync: 1 },
    after: { leader: -1, leaderEpoch: 1, eligible: [1] },
  },
  {
    name: 'two unsure ones are asked for their ends',
    live: [2, 3],
    before: { unsure: [2, 3] },
    after: { leader: -1 },
  },
  {
    name: 'the only candidate leads although unsure',
    live: [2, 3],
    before: { ...VACANT, eligible: [2], unsure: [2] },
    after: { leader: 2, unsure: [] },
  },
  { name: 'one report is too few', live: [1], before: VACANT, ends: { 1: [0, 9] } },
  {
    name: 'every live candidate must report',
    live: [1, 2, 3],
    before: VACANT,
    ends: { 1: [0, 9], 2: [0, 9] },
  },
  {
    name: 'the longer log wins',
    live: [1, 2],
    before: VACANT,
    ends: { 1: [0, 8], 2: [0, 9] },
    after: { leader: 2 },
  },
  {
    name: 'the later epoch wins',
    live: [1, 2],
    before: VACANT,
    ends: { 1: [0, 9], 2: [1, 5] },
    after: { leader: 2 },
  },
  {
    name: 'reports of another run are void',
    live: [1, 2],
    before: VACANT,
    ends: { 1: [0, 8], 2: [0, 9] },
    epoch: 7,
  },
  {
    name: 'reports for another leader epoch are void',
    live: [1, 2],
    before: { ...VACANT, leaderEpoch: 1 },
    ends: { 1: [0, 8], 2: [0, 9] },
  },
])('$name', ({ before, after, ends = {}, epoch = 0, ...brokers }) => {
  const partition = partitionWith(before);
  const reported = new ReplicaEnds();
  for (const [id, [lastEpoch, endOffset]] of Object.entries(ends)) {
    reported.record(partition, { id: Number(id), epoch }, { leaderEpoch: 0, lastEpoch, endOffset });
  }
  const election = electionAmong(brokers, reported);
  const settled = election.settle(partition);
  if (after) expect(settled).toMatchObject(after);
  else expect(settled).toBe(partition);
  expect(election.settle(settled)).toBe(settled);
});

test("a dead broker's leaderships are shared out", () => {
  const election = electionAmong({ live: [2, 3] });
  expect(Array.from({ length: 4 }, () => election.settle(partitionWith()).leader)).toEqual([2, 3, 2, 3]);
});
