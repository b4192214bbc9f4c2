import { expect, test } from 'vitest';
import { idOf } from '../../groups/groups.fixture.js';
import { CoordinatorRig } from './coordinator.fixture.js';
import { outcomeOf, PollingMember, REBALANCE_MS, settle } from './members.fixture.js';

async function settledGroup(...terms) {
  const rig = new CoordinatorRig();
  const members = terms.map((each, index) => new PollingMember(rig, `m${index}`, each));
  for (const member of members) await member.join();
  await settle(members);
  return { rig, members };
}

const describeGroup = async (rig) =>
  (await rig.call('ConsumerGroupDescribe', { groupIds: ['billing'] })).groups[0];

test('a partition moves only once its owner reports letting go, and those that wait poll faster', async () => {
  const {
    rig,
    members: [a],
  } = await settledGroup({});
  const b = new PollingMember(rig, 'b');
  expect(await b.join()).toMatchObject({ heartbeatIntervalMs: 100, assignment: { topicPartitions: [] } });
  expect((await a.beat()).assignment.topicPartitions[0].partitions).toHaveLength(2);
  await a.beat({ topicPartitions: a.owned });
  expect(await b.beat()).toMatchObject({ assignment: null });
  expect(await describeGroup(rig)).toMatchObject({ groupState: 'Reconciling' });
  await settle([a, b]);
  expect([...a.partitions, ...b.partitions].sort()).toEqual([0, 1, 2, 3]);
  expect(await b.beat()).toMatchObject({ heartbeatIntervalMs: 500, assignment: null });
  expect(await describeGroup(rig)).toMatchObject({ groupState: 'Stable', assignorName: 'uniform' });
});

test('a commit from an earlier epoch is good only for partitions held since then', async () => {
  const {
    rig,
    members: [a],
  } = await settledGroup({});
  const earlier = { generationIdOrMemberEpoch: a.epoch };
  const b = new PollingMember(rig, 'b');
  await b.join();
  await a.beat();
  for (const partition of a.partitions) expect(await a.commit(partition, 1, earlier)).toBe('NONE');
  const revoking = { generationIdOrMemberEpoch: a.epoch };
  await settle([a, b]);
  expect(await a.commit(a.partitions[0], 2, earlier)).toBe('NONE');
  for (const epoch of [earlier, revoking])
    expect(await a.commit(b.partitions[0], 2, epoch)).toBe('STALE_MEMBER_EPOCH');
  expect(await a.commit(a.partitions[0], 2, { generationIdOrMemberEpoch: 99 })).toBe('STALE_MEMBER_EPOCH');
  expect(await a.commit(a.partitions[0], 2, {}, 8)).toBe('UNSUPPORTED_VERSION');
  const groups = [{ groupId: 'billing', memberId: a.memberId, memberEpoch: 1 }];
  expect(outcomeOf((await rig.call('OffsetFetch', { groups })).groups[0])).toBe('STALE_MEMBER_EPOCH');
});

test.each([
  [{ groupId: '' }, 'INVALID_REQUEST'],
  [{ memberId: '' }, 'INVALID_REQUEST'],
  [{ instanceId: '' }, 'INVALID_REQUEST'],
  [{ rebalanceTimeoutMs: -1 }, 'INVALID_REQUEST'],
  [{ topicPartitions: null }, 'INVALID_REQUEST'],
  [{ subscribedTopicNames: null }, 'INVALID_REQUEST'],
  [{ memberEpoch: -2 }, 'INVALID_REQUEST'],
  [{ memberEpoch: 5 }, 'UNKNOWN_MEMBER_ID'],
  [{ memberId: 'm0', memberEpoch: 5 }, 'FENCED_MEMBER_EPOCH'],
  [{ instanceId: 'i' }, 'UNRELEASED_INSTANCE_ID'],
  [{ instanceId: 'i', memberEpoch: 1 }, 'FENCED_INSTANCE_ID'],
  [{ serverAssignor: 'range' }, 'UNSUPPORTED_ASSIGNOR'],
  [{ subscribedTopicRegex: 'a)|(b' }, 'INVALID_REGULAR_EXPRESSION'],
  [{ serverAssignor: 'uniform', rebalanceTimeoutMs: 2 ** 31 - 1, subscribedTopicNames: [] }, 'NONE'],
])('a heartbeat with %j gets %s', async (request, code) => {
  const { rig } = await settledGroup({ instanceId: 'i' });
  expect(outcomeOf(await new PollingMember(rig, 'b').join(request))).toBe(code);
});

test('at version 0 the broker makes the member id', async () => {
  const member = new PollingMember(new CoordinatorRig(), '');
  expect((await member.join({}, 0)).memberId).toMatch(/^\w{32}$/);
  expect(outcomeOf(await member.beat({}, 0))).toBe('NONE');
});

test('a regular expression matches whole names, finds new topics, and can be dropped', async () => {
  const {
    rig,
    members: [a],
  } = await settledGroup({});
  const topicsAfter = async (request) => {
    await a.beat(request);
    await settle([a]);
    return a.owned.map(({ topicId }) => topicId).sort();
  };
  expect(await topicsAfter({ subscribedTopicNames: [], subscribedTopicRegex: 'order|ev.*' })).toEqual([]);
  for (const name of ['events', 'seven']) rig.createTopic(name, 1);
  expect(await topicsAfter({})).toEqual([idOf('events')]);
  expect((await describeGroup(rig)).members).toMatchObject([
    { subscribedTopicRegex: 'order|ev.*', clientHost: '/10.0.0.1' },
  ]);
  expect(await topicsAfter({ subscribedTopicNames: ['seven'], subscribedTopicRegex: '' })).toEqual([
    idOf('seven'),
  ]);
});

test("a static member's partitions wait after -2, and are shared out after -1", async () => {
  const {
    rig,
    members: [a, b],
  } = await settledGroup({ instanceId: 'i' }, {});
  const [held, epoch] = [a.partitions, b.epoch];
  expect(await a.send({ memberEpoch: -2, instanceId: 'i' })).toMatchObject({ errorCode: 0, memberEpoch: -2 });
  await settle([b]);
  expect(await a.commit(held[0], 1)).toBe('UNKNOWN_MEMBER_ID');
  const next = new PollingMember(rig, 'next', { instanceId: 'i' });
  await next.join();
  await settle([next, b]);
  expect([next.partitions, b.epoch]).toEqual([held, epoch]);
  await next.beat({ memberEpoch: -1 });
  await settle([b]);
  expect(b.partitions).toHaveLength(4);
  expect(rig.table.departures.size).toBe(0);
});

test('a member that will not let go is removed, and may come back under its id', async () => {
  const {
    rig,
    members: [a],
  } = await settledGroup({});
  const b = new PollingMember(rig, 'b');
  await b.join();
  await rig.keepAlive([a, b], REBALANCE_MS + 1000);
  expect(outcomeOf(await a.beat())).toBe('UNKNOWN_MEMBER_ID');
  await a.join();
  await settle([a, b]);
  expect([a.partitions.length, b.partitions.length]).toEqual([2, 2]);
  await rig.keepAlive([a], 46_000);
  expect(outcomeOf(await b.beat())).toBe('UNKNOWN_MEMBER_ID');
});
