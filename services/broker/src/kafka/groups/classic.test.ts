import { TailraceError } from '@tailrace/errors';
import { expect, test } from 'vitest';
import { CoordinatorRig } from './coordinator.fixture.js';
import {
  ClassicMember,
  Committer,
  outcomeOf,
  PollingMember,
  protocols,
  REBALANCE_MS,
  SESSION_MS,
  share,
} from './members.fixture.js';

/** The first member leads, and each has the partition of its own index. */
async function stableGroup(...terms) {
  const rig = new CoordinatorRig();
  const members = terms.map((each) => new ClassicMember(rig, each));
  const replies = await rig.run(Promise.all(members.map((member) => member.join())));
  for (const member of members) await member.sync(members.map((each, index) => [each, [index]]));
  return { rig, members, replies };
}

const describeGroup = async (rig, version = 6) =>
  (await rig.call('DescribeGroups', { groups: ['billing'] }, version)).groups[0];

test('members that start together share the first generation, and only the leader is told of the others', async () => {
  const { rig, members, replies } = await stableGroup({}, {}, {});
  const leader = members[0].memberId;
  expect(replies).toMatchObject(
    [3, 0, 0].map((length) => ({ generationId: 1, leader, members: { length } })),
  );
  expect(await members[2].sync()).toMatchObject({ assignment: share([2]), protocolName: 'range' });
  expect(await describeGroup(rig)).toMatchObject({
    groupState: 'Stable',
    protocolType: 'consumer',
    protocolData: 'range',
  });
});

test('a newer client is first given an id, which makes one member however often it is used', async () => {
  const rig = new CoordinatorRig();
  const member = new ClassicMember(rig);
  expect(outcomeOf(await member.join({}, 9))).toBe('MEMBER_ID_REQUIRED');
  expect(rig.records).toEqual([]);
  const replies = await rig.run(Promise.all([member.join({}, 9), member.join({}, 9)]));
  expect(replies).toMatchObject([1, 1].map((length) => ({ errorCode: 0, members: { length } })));
  await member.leave();
  expect(outcomeOf(await member.join({}, 9))).toBe('UNKNOWN_MEMBER_ID');
});

test.each([
  { name: 'the only common one', lists: ['ab', 'bc'], chosen: 'b' },
  { name: 'the one with most votes', lists: ['ab', 'ba', 'cba'], chosen: 'b' },
  { name: "the leader's, in a tie", lists: ['ba', 'ab'], chosen: 'b' },
])('the protocol is $name', async ({ lists, chosen }) => {
  const { replies } = await stableGroup(...lists.map((names) => ({ protocols: protocols([...names]) })));
  expect(replies.map(({ protocolName }) => protocolName)).toEqual(lists.map(() => chosen));
});

test.each([
  [{ groupId: '' }, 'INVALID_GROUP_ID'],
  [{ groupId: 'x'.repeat(256) }, 'INVALID_GROUP_ID'],
  [{ sessionTimeoutMs: 1 }, 'INVALID_SESSION_TIMEOUT'],
  [{ sessionTimeoutMs: 2 ** 31 - 1 }, 'INVALID_SESSION_TIMEOUT'],
  [{ memberId: 'stranger' }, 'UNKNOWN_MEMBER_ID'],
  [{ protocolType: 'connect' }, 'INCONSISTENT_GROUP_PROTOCOL'],
  [{ protocols: [] }, 'INCONSISTENT_GROUP_PROTOCOL'],
  [{ protocols: protocols(['other']) }, 'INCONSISTENT_GROUP_PROTOCOL'],
  [{ protocols: [{ name: 'range', metadata: Buffer.alloc(2 ** 24) }] }, 'INVALID_REQUEST'],
])('join %# is refused with its code, and disturbs nobody', async (request, code) => {
  const { rig, members } = await stableGroup({});
  expect(outcomeOf(await new ClassicMember(rig).join(request))).toBe(code);
  expect(await members[0].beat()).toBe('NONE');
});

test('commits are fenced through each phase of a rebalance', async () => {
  const {
    rig,
    members: [a],
  } = await stableGroup({});
  const b = new ClassicMember(rig);
  const joining = b.join();
  expect([await a.beat(), await a.commit(0, 1), outcomeOf(await a.sync())]).toEqual([
    'REBALANCE_IN_PROGRESS',
    'NONE',
    'REBALANCE_IN_PROGRESS',
  ]);
  expect((await describeGroup(rig)).members.map((each) => each.memberAssignment)).toContainEqual(share([0]));
  await rig.run(Promise.all([a.join(), joining]));
  expect([await a.beat(), await a.commit(0, 2)]).toEqual(['NONE', 'REBALANCE_IN_PROGRESS']);
  const waiting = b.sync();
  await a.sync([[b, [0]]]);
  expect((await waiting).assignment).toEqual(share([0]));
  expect(await a.commit(0, 3, { generationIdOrMemberEpoch: 1 })).toBe('ILLEGAL_GENERATION');
  expect(await a.beat({ generationId: 1 })).toBe('ILLEGAL_GENERATION');
  expect(await new Committer(rig).commit(0, 4)).toBe('UNKNOWN_MEMBER_ID');
  expect(await a.committed(0)).toMatchObject({ committedOffset: 1 });
});

test('joining again rebalances only for the leader, or with new metadata as a cooperative member does', async () => {
  const {
    rig,
    members: [a, b],
  } = await stableGroup({}, {});
  expect(await b.join()).toMatchObject({ generationId: 1 });
  for (const [first, second, request] of [
    [a, b, {}],
    [b, a, { protocols: protocols(['range'], ['other']) }],
  ]) {
    const joining = first.join(request);
    expect(await second.beat()).toBe('REBALANCE_IN_PROGRESS');
    await rig.run(Promise.all([joining, second.join()]));
    await a.sync();
  }
  expect([a.epoch, b.epoch]).toEqual([3, 3]);
});

test('a silent member is dropped when its session ends, and one that commits is not', async () => {
  const {
    rig,
    members: [a, b],
  } = await stableGroup({}, {});
  await rig.wait(SESSION_MS - 100);
  expect(await b.commit(1, 1)).toBe('NONE');
  await rig.wait(200);
  expect([await a.beat(), await b.beat()]).toEqual(['UNKNOWN_MEMBER_ID', 'REBALANCE_IN_PROGRESS']);
  expect(await rig.run(b.join())).toMatchObject({ generationId: 2, leader: b.memberId });
});

test('a rebalance waits for a busy member until its timeout, and those that wait do not expire', async () => {
  const {
    rig,
    members: [busy, fixed],
  } = await stableGroup({}, { groupInstanceId: 'i' });
  const joining = new ClassicMember(rig).join();
  await rig.keepAlive([busy, fixed], REBALANCE_MS - 1000);
  expect(await Promise.race([joining, 'waiting'])).toBe('waiting');
  await rig.keepAlive([busy, fixed], 2000);
  expect(await joining).toMatchObject({ generationId: 2, members: { length: 2 } });
  expect([await busy.beat(), await fixed.beat()]).toEqual(['UNKNOWN_MEMBER_ID', 'ILLEGAL_GENERATION']);
});

test('a leader that never shares out the work is dropped', async () => {
  const rig = new CoordinatorRig();
  const [a, b] = [new ClassicMember(rig), new ClassicMember(rig)];
  await rig.run(Promise.all([a.join(), b.join()]));
  const waiting = b.sync();
  await rig.keepAlive([a], REBALANCE_MS + 1000);
  expect([outcomeOf(await waiting), await a.beat()]).toEqual(['REBALANCE_IN_PROGRESS', 'UNKNOWN_MEMBER_ID']);
});

test('a follower that never asks for its share is dropped, and a new coordinator drops nobody for that', async () => {
  const rig = new CoordinatorRig();
  const [a, b, c] = [1, 2, 3].map(() => new ClassicMember(rig));
  await rig.run(Promise.all([a.join(), b.join(), c.join()]));
  await Promise.all([b.sync(), a.sync()]);
  await rig.keepAlive([a, b, c], REBALANCE_MS + 1000);
  expect([await b.beat(), await c.beat()]).toEqual(['REBALANCE_IN_PROGRESS', 'UNKNOWN_MEMBER_ID']);

  await rig.run(Promise.all([a.join(), b.join()]));
  await Promise.all([b.sync(), a.sync()]);
  await rig.keepAlive([a, b], REBALANCE_MS + 1000);
  rig.failOver();
  await rig.keepAlive([a, b], REBALANCE_MS + 1000);
  expect([await a.beat(), await b.beat()]).toEqual(['NONE', 'NONE']);
});

test('a partition that a commit or a deletion repeats is written once', async () => {
  const rig = new CoordinatorRig();
  const partitions = [1, 2, 3].map((committedOffset) => ({ partitionIndex: 0, committedOffset }));
  const request = { groupId: 'billing', memberId: '', topics: [{ name: 'orders', partitions }] };
  await rig.call('OffsetCommit', { ...request, generationIdOrMemberEpoch: -1 }, 9);
  expect(await new Committer(rig).committed(0)).toMatchObject({ committedOffset: 3 });
  await rig.call('OffsetDelete', request);
  // The commit, its deletion, and the generation that keeps the emptied group.
  expect(rig.records).toHaveLength(3);
});

test('a held join ends with its connection, and its member then expires', async () => {
  const { rig, members } = await stableGroup({});
  const joining = new ClassicMember(rig).join();
  rig.connection.abort();
  expect(outcomeOf(await joining)).toBe('NOT_COORDINATOR');
  await rig.keepAlive(members, SESSION_MS + 1000);
  expect([...rig.group.classic.members.keys()]).toEqual([members[0].memberId]);
});

test('an expiry that cannot be written is tried again', async () => {
  const { rig } = await stableGroup({});
  rig.writeFailure = new TailraceError('NOT_ENOUGH_REPLICAS', 'Too few.');
  await rig.wait(2 * SESSION_MS);
  expect(outcomeOf(await new ClassicMember(rig).join())).toBe('COORDINATOR_NOT_AVAILABLE');
  rig.writeFailure = undefined;
  await rig.wait(1000);
  expect(await describeGroup(rig)).toMatchObject({ groupState: 'Empty' });
});

test.each([5, 9])(
  'a static leader restarts at version %i with no rebalance, and fences its old self',
  async (version) => {
    const {
      rig,
      members: [old, other],
    } = await stableGroup({ groupInstanceId: 'i' }, {});
    const next = new ClassicMember(rig, { groupInstanceId: 'i' });
    const reply = await next.join({}, version);
    expect(reply).toMatchObject(
      version === 9 ? { leader: next.memberId, skipAssignment: true } : { leader: old.memberId, members: [] },
    );
    expect((await next.sync()).assignment).toEqual(share([0]));
    expect([next.epoch, await other.beat()]).toEqual([1, 'NONE']);
    expect([await old.beat(), await old.commit(0, 1), outcomeOf(await old.join())]).toEqual(
      Array(3).fill('FENCED_INSTANCE_ID'),
    );
  },
);

test('an operator removes static members by instance id', async () => {
  const {
    rig,
    members: [, other],
  } = await stableGroup({ groupInstanceId: 'i' }, {});
  const members = [
    ['wrong', 'i'],
    ['', 'j'],
    ['', 'i'],
    ['', 'i'],
  ].map(([memberId, groupInstanceId]) => ({ memberId, groupInstanceId }));
  const reply = await rig.call('LeaveGroup', { groupId: 'billing', members });
  expect(reply.members.map(outcomeOf)).toEqual([
    'FENCED_INSTANCE_ID',
    'UNKNOWN_MEMBER_ID',
    'NONE',
    'UNKNOWN_MEMBER_ID',
  ]);
  expect(await other.beat()).toBe('REBALANCE_IN_PROGRESS');
});

test('a group of another protocol type carries any bytes, and is forgotten some minutes after it empties', async () => {
  const terms = { protocolType: 'connect', protocols: [{ name: 'sessioned', metadata: Buffer.of(255) }] };
  const rig = new CoordinatorRig();
  const worker = new ClassicMember(rig, terms);
  expect((await rig.run(worker.join())).members[0].metadata).toEqual(Buffer.of(255));
  const assignments = [{ memberId: worker.memberId, assignment: Buffer.of(254) }];
  expect((await worker.sync([], { assignments })).assignment).toEqual(Buffer.of(254));
  expect(outcomeOf(await rig.call('OffsetDelete', { groupId: 'billing', topics: [] }))).toBe(
    'NON_EMPTY_GROUP',
  );
  await worker.leave();
  await rig.wait(6 * 60_000);
  expect(await describeGroup(rig)).toMatchObject({ groupState: 'Empty', protocolType: 'connect' });
  await rig.wait(5 * 60_000);
  expect(await describeGroup(rig, 5)).toMatchObject({ errorCode: 0, groupState: 'Dead' });
  expect(outcomeOf(await describeGroup(rig))).toBe('GROUP_ID_NOT_FOUND');
});

test('the two protocols exclude each other until the group is empty', async () => {
  const {
    rig,
    members: [classic],
  } = await stableGroup({});
  const newer = new PollingMember(rig, 'm');
  const listed = async () => (await rig.call('ListGroups', {})).groups.map(({ groupType }) => groupType);
  expect((await newer.join()).errorMessage).toContain("Kafka's classic protocol");
  await classic.leave();
  expect([outcomeOf(await newer.join()), await listed()]).toEqual(['NONE', ['consumer']]);
  expect(outcomeOf(await new ClassicMember(rig).join())).toBe('INCONSISTENT_GROUP_PROTOCOL');
  expect(rig.logged.at(-1)).toContain('Stop them first');
  await newer.beat({ memberEpoch: -1 });
  expect([outcomeOf(await rig.run(new ClassicMember(rig).join())), await listed()]).toEqual([
    'NONE',
    ['classic'],
  ]);
});
