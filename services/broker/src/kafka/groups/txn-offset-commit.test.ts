import { TailraceError } from '@tailrace/errors';
import { deferred } from '@tailrace/platform';
import { GroupHeartbeatRequest } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { idOf } from '../../groups/groups.fixture.js';
import { MAX_COUNTS } from '../../groups/limits.js';
import { CoordinatorRig } from './coordinator.fixture.js';
import { ClassicMember, Committer, outcomeOf, PollingMember, settle } from './members.fixture.js';

const ORDERS = { name: 'orders', topicId: idOf('orders') };

async function commitAll({ link, groupId, memberId, epoch }, partitions, more = {}, version = 6) {
  const request = {
    transactionalId: 'worker',
    producerId: 7,
    producerEpoch: 2,
    groupId,
    ...(version >= 3 && { memberId, generationIdOrMemberEpoch: epoch }),
    topics: [{ ...ORDERS, partitions }],
    ...more,
  };
  return (await link.call('TxnOffsetCommit', request, version)).topics[0].partitions.map(outcomeOf);
}

const commit = async (committer, partitionIndex, committedOffset, more, version) =>
  (await commitAll(committer, [{ partitionIndex, committedOffset }], more, version))[0];

const end = (rig, marker = {}) =>
  rig.coordinator.endTransaction('billing', { producerId: 7, epoch: 3, serial: 1, commit: true, ...marker });

/** The offset or the error, for each partition. */
async function fetched(rig, partitionIndexes, requireStable = true) {
  const topics = partitionIndexes && [{ name: 'orders', partitionIndexes }];
  const { groups } = await rig.call(
    'OffsetFetch',
    { groups: [{ groupId: 'billing', topics }], requireStable },
    9,
  );
  return groups[0].topics[0].partitions.map((each) =>
    each.errorCode ? outcomeOf(each) : each.committedOffset,
  );
}

function alone() {
  const rig = new CoordinatorRig();
  return { rig, anyone: new Committer(rig) };
}

test.each([0, 1, 2, 3, 4, 5, 6])(
  'version %i commits with its marker, and enlists the group from 5 on',
  async (version) => {
    const { rig, anyone } = alone();
    const offset = {
      committedOffset: 5,
      committedMetadata: 'note',
      ...(version >= 2 && { committedLeaderEpoch: 4 }),
    };
    expect(await commitAll(anyone, [{ partitionIndex: 0, ...offset }], {}, version)).toEqual(['NONE']);
    const producer = { transactionalId: 'worker', producerId: 7, epoch: 2 };
    expect(rig.enlistments).toMatchObject([{ producer, groups: ['billing'], onlyChecks: version < 5 }]);
    await end(rig);
    expect(await anyone.committed(0)).toMatchObject({
      committedOffset: 5,
      metadata: 'note',
      committedLeaderEpoch: version >= 2 ? 4 : -1,
    });
  },
);

test('offsets that stay pending for longer than a transaction can last are logged, once', async () => {
  const { rig, anyone } = alone();
  const minutes = (count) => rig.wait(count * 60_000);
  for (const serial of [1, 2]) {
    rig.answerEnlistment = async () => ({ serial });
    await commit(anyone, 0, serial);
    await minutes(14);
    await end(rig, { serial });
  }
  rig.answerEnlistment = async () => ({ serial: 3 });
  for (const partition of [0, 1]) await commit(anyone, partition, 5);
  await minutes(15);
  expect(rig.logged).toEqual([]);
  await minutes(60);
  expect(rig.logged).toEqual([expect.stringMatching(/"billing".*producer 7.*marker was lost/)]);
});

test('a reader that requires stable offsets is refused only those that are pending', async () => {
  const { rig, anyone } = alone();
  for (const partition of [0, 1]) await anyone.commit(partition, 1);
  for (const partition of [0, 2]) await commit(anyone, partition, 5);
  rig.failOver();
  expect(await fetched(rig, [0, 1, 2, 3])).toEqual([
    'UNSTABLE_OFFSET_COMMIT',
    1,
    'UNSTABLE_OFFSET_COMMIT',
    -1,
  ]);
  expect(await fetched(rig, null)).toEqual(['UNSTABLE_OFFSET_COMMIT', 1]);
  expect(await fetched(rig, [0, 1, 2], false)).toEqual([1, 1, -1]);
  await end(rig, { commit: false });
  expect(await fetched(rig, [0, 1, 2])).toEqual([1, 1, -1]);
});

test.each([{ order: [7, 8] }, { order: [8, 7] }])(
  'of two transactions the later commit wins, when they end in the order $order',
  async ({ order }) => {
    const { rig, anyone } = alone();
    await commit(anyone, 0, 9);
    await commit(anyone, 0, 2, { producerId: 8 });
    rig.failOver();
    for (const producerId of order) await end(rig, { producerId });
    expect(await fetched(rig, [0])).toEqual([2]);
  },
);

test('a later OffsetCommit or OffsetDelete wins over a pending offset', async () => {
  const { rig, anyone } = alone();
  for (const partition of [0, 1, 2]) await commit(anyone, partition, 5);
  await anyone.commit(0, 3);
  await rig.call('OffsetDelete', {
    groupId: 'billing',
    topics: [{ name: 'orders', partitions: [{ partitionIndex: 1 }] }],
  });
  await end(rig);
  expect(await fetched(rig, [0, 1, 2])).toEqual([3, -1, 5]);
});

test("a transaction's marker drops what an earlier one left behind, across the wrap of serials", async () => {
  const { rig, anyone } = alone();
  for (const [partition, serial] of [2 ** 31 - 1, 0, 1].entries()) {
    rig.answerEnlistment = async () => ({ serial });
    await commit(anyone, partition, 5);
  }
  await end(rig, { serial: 0 });
  expect(await fetched(rig, [0, 1, 2])).toEqual([-1, 5, 'UNSTABLE_OFFSET_COMMIT']);
});

test.each([
  { name: 'its own marker', markers: [{ serial: 5 }], outcome: 'CONCURRENT_TRANSACTIONS' },
  {
    name: 'its own and a late one',
    markers: [{ serial: 5 }, { serial: 4 }],
    outcome: 'CONCURRENT_TRANSACTIONS',
  },
  { name: 'the marker before', markers: [{ serial: 4 }], outcome: 'NONE' },
  { name: "another producer's", markers: [{ serial: 5, producerId: 8 }], outcome: 'NONE' },
])('a commit whose enlistment is overtaken by $name gets $outcome', async ({ markers, outcome }) => {
  const { rig, anyone } = alone();
  const answer = deferred();
  rig.answerEnlistment = () => answer.promise;
  const replies = [0, 1].map((partition) => commit(anyone, partition, 5));
  for (const marker of markers) await end(rig, marker);
  answer.resolve({ serial: 5 });
  expect(await Promise.all(replies)).toEqual([outcome, outcome]);
  expect(rig.group.pending.size).toBe(outcome === 'NONE' ? 2 : 0);
});

test('a member that goes while its group is being enlisted commits nothing', async () => {
  const { rig } = alone();
  const [member, other] = ['a', 'b'].map((id) => new PollingMember(rig, id));
  for (const each of [member, other]) await each.join();
  const answer = deferred();
  rig.answerEnlistment = () => answer.promise;
  const reply = commit(member, 0, 5);
  await member.send({ memberEpoch: -1 });
  answer.resolve({ serial: 1 });
  expect([await reply, rig.group.pending.size]).toEqual(['UNKNOWN_MEMBER_ID', 0]);
});

test.each([
  ['PRODUCER_FENCED', 6, 'INVALID_PRODUCER_EPOCH'],
  ['INVALID_TRANSACTION_STATE', 4, 'TRANSACTION_ABORTABLE'],
  ['INVALID_TRANSACTION_STATE', 3, 'INVALID_TXN_STATE'],
  ['TRANSACTION_ENDING', 5, 'CONCURRENT_TRANSACTIONS'],
  ['TRANSACTION_ENDING', 4, 'COORDINATOR_LOAD_IN_PROGRESS'],
  ['UNAVAILABLE', 2, 'COORDINATOR_LOAD_IN_PROGRESS'],
  ['UNAVAILABLE', 1, 'COORDINATOR_NOT_AVAILABLE'],
])("the transaction's %s is, in version %i, %s", async (code, version, outcome) => {
  const { rig, anyone } = alone();
  rig.answerEnlistment = () => Promise.reject(new TailraceError(code, 'Refused.'));
  expect([await commit(anyone, 0, 5, {}, version), rig.records]).toEqual([outcome, []]);
});

test('a classic member commits in its own generation, even before it has its assignment', async () => {
  const { rig, anyone } = alone();
  const member = new ClassicMember(rig, { groupInstanceId: 'one' });
  await rig.run(member.join());
  expect(await member.commit(0, 5)).toBe('REBALANCE_IN_PROGRESS');
  expect(await commit(member, 0, 5)).toBe('NONE');
  expect(await commit(member, 0, 6, { generationIdOrMemberEpoch: 0 })).toBe('ILLEGAL_GENERATION');
  expect(await commit(member, 0, 6, { memberId: 'gone' })).toBe('UNKNOWN_MEMBER_ID');
  expect(await commit(member, 0, 6, { memberId: 'gone', groupInstanceId: 'one' })).toBe('FENCED_INSTANCE_ID');
  expect(await commit(anyone, 1, 7, {}, 2)).toBe('NONE');
  await end(rig);
  expect(await fetched(rig, [0, 1])).toEqual([5, 7]);
});

test('a group that has only pending offsets is kept, and nothing is left of it after an abort', async () => {
  const { rig } = alone();
  const member = new PollingMember(rig, 'a');
  await member.join();
  await commit(member, 0, 5);
  await member.send({ memberEpoch: -1 });
  await rig.wait(10);
  expect([...rig.table.groups.keys()]).toEqual(['billing']);
  await end(rig, { commit: false });
  await rig.wait(10);
  expect([...rig.table.groups.keys()]).toEqual([]);
});

test('a member that polls commits with an old epoch only for what it has held since', async () => {
  const { rig, anyone } = alone();
  const [a, b] = ['a', 'b'].map((id) => new PollingMember(rig, id));
  await a.join();
  const old = { generationIdOrMemberEpoch: a.epoch };
  await b.join();
  await settle([a, b]);
  expect(await commit(a, a.partitions[0], 5, old)).toBe('NONE');
  expect(await commit(a, b.partitions[0], 5, old)).toBe('STALE_MEMBER_EPOCH');
  expect(await commit(a, b.partitions[0], 5, old, 5)).toBe('ILLEGAL_GENERATION');
  expect(await commit(anyone, 0, 5)).toBe('NONE');
});

test('a producer that names no member cannot commit under one of our own', async () => {
  const { rig, anyone } = alone();
  const terms = { topics: ['orders'], sessionTimeoutMs: 6000, releaseTimeoutMs: 6000 };
  const join = GroupHeartbeatRequest.fromPartial({ group: 'billing', memberId: 'a', terms });
  await rig.run(rig.coordinator.heartbeat(join, { address: '', checkReads: () => {}, hold: () => () => {} }));
  expect(await commit(anyone, 0, 5)).toBe('UNKNOWN_MEMBER_ID');
});

test('a group, topic or partition that does not exist is refused, and so is long metadata', async () => {
  const { rig, anyone } = alone();
  const member = { memberId: 'a', generationIdOrMemberEpoch: 1 };
  expect(await commit(anyone, 0, 5, member)).toBe('GROUP_ID_NOT_FOUND');
  expect(await commit(anyone, 0, 5, member, 5)).toBe('ILLEGAL_GENERATION');
  expect(await commit(anyone, 0, 5, { groupId: '' })).toBe('INVALID_GROUP_ID');
  const topics = [
    { name: 'other', topicId: idOf('other'), partitions: [{ partitionIndex: 0, committedOffset: 5 }] },
  ];
  expect(await commit(anyone, 0, 5, { topics })).toBe('UNKNOWN_TOPIC_ID');
  expect(await commit(anyone, 0, 5, { topics }, 5)).toBe('UNKNOWN_TOPIC_OR_PARTITION');
  const partitions = [
    { partitionIndex: 0, committedMetadata: 'x'.repeat(4097) },
    { partitionIndex: 4 },
    { partitionIndex: 1 },
  ];
  expect(
    await commitAll(
      anyone,
      partitions.map((each) => ({ ...each, committedOffset: 5 })),
    ),
  ).toEqual(['OFFSET_METADATA_TOO_LARGE', 'UNKNOWN_TOPIC_OR_PARTITION', 'NONE']);
  expect(rig.group.pending.size).toBe(1);
});

test.each([
  { name: 'offsets', count: MAX_COUNTS['offsets in open transactions'], committedMetadata: '' },
  {
    name: 'metadata',
    count: MAX_COUNTS['bytes of metadata in open transactions'] / 4096,
    committedMetadata: 'x'.repeat(4096),
  },
])(
  "a group's pending $name are bounded, and the end of a transaction makes room",
  async ({ count, committedMetadata }) => {
    const { rig, anyone } = alone();
    rig.createTopic('orders', count);
    const all = Array.from({ length: count }, (_, partitionIndex) => ({
      partitionIndex,
      committedOffset: 5,
      committedMetadata,
    }));
    const another = () => commitAll(anyone, all.slice(0, 1), { producerId: 8 });
    expect(new Set(await commitAll(anyone, all))).toEqual(new Set(['NONE']));
    expect(await commitAll(anyone, all.slice(0, 1))).toEqual(['NONE']);
    expect(await another()).toEqual(['INVALID_COMMIT_OFFSET_SIZE']);
    await end(rig, { commit: false });
    expect(await another()).toEqual(['NONE']);
  },
);
