import { expect, test } from 'vitest';
import { partitionWith } from './partition.fixture.js';
import {
  disqualified,
  withForcedLeader,
  withInSync,
  withLeader,
  withMinInSync,
  withoutLeader,
  withoutReplica,
  withUnsure,
} from './transitions.js';

const SHORT = { inSync: [1], eligible: [2], unsure: [2] };

test.each([
  [
    'leaving at the minimum ends eligibility',
    {},
    (p) => withInSync(p, [1, 2]),
    { inSync: [1, 2], eligible: [] },
  ],
  ['leaving below the minimum keeps it', {}, (p) => withInSync(p, [1]), { eligible: [2, 3] }],
  ['reaching the minimum ends it', SHORT, (p) => withInSync(p, [1, 3]), { eligible: [], unsure: [] }],
  ['an unsure replica stays so until it catches up', SHORT, (p) => withInSync(p, [1, 2]), { unsure: [2] }],
  ['catching up makes it sure', SHORT, (p) => withInSync(p, [1, 2], [2]), { unsure: [] }],
  ['a lower minimum ends eligibility', SHORT, (p) => withMinInSync(p, 1), { eligible: [] }],
  ['a higher minimum makes none eligible', { inSync: [1, 2] }, (p) => withMinInSync(p, 3), { eligible: [] }],
  [
    'a lost replica is in no set',
    { inSync: [1, 2] },
    (p) => disqualified(p, 2),
    { inSync: [1], eligible: [] },
  ],
  ['a dropped leader leaves a vacancy', {}, (p) => withoutReplica(p, 1), { leader: -1, leaderEpoch: 1 }],
  ['an unsure leader steps down', {}, (p) => withUnsure(p, 1), { leader: -1, leaderEpoch: 1, unsure: [1] }],
  [
    'a hand-over keeps the set',
    {},
    (p) => withLeader(p, 3),
    { leader: 3, leaderEpoch: 1, inSync: [1, 2, 3] },
  ],
  [
    'a vacancy keeps all eligible',
    { minInSync: 1 },
    withoutLeader,
    { leaderEpoch: 1, inSync: [], eligible: [1, 2, 3] },
  ],
  [
    'a forced leader is the only candidate',
    { leader: -1, inSync: [], eligible: [1, 2], deletedBelow: 9 },
    (p) => withForcedLeader(p, 3, 5),
    { leader: 3, leaderEpoch: 1, inSync: [3], eligible: [], deletedBelow: 5 },
  ],
])('%s', (_name, before, change, after) => {
  const changed = change(partitionWith(before));
  expect(changed).toMatchObject({ leaderEpoch: 0, ...after });
  expect(changed.partitionEpoch).toBeGreaterThan(0);
});

test.each([{ inSync: [1, 3] }, { unsure: [2] }])(
  'with %j, broker 2 cannot be handed the leadership',
  (fields) => {
    expect(() => withLeader(partitionWith(fields), 2)).toThrow('sure, in-sync');
  },
);
