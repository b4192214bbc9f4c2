import { expect, test } from 'vitest';
import { GroupCluster, idOf, RELEASE_MS, SESSION_MS } from './groups.fixture.js';

const ALL = ['orders/0', 'orders/1', 'orders/2', 'orders/3'];
const code = (code, message = /./) => ({ code, message: expect.stringMatching(message) });

test('a partition reaches its new owner only once the old one has let go, and then at once', async () => {
  const cluster = await GroupCluster.start();
  const a = await cluster.join('a');
  expect(a.partitions).toEqual(ALL);
  const before = a.grants;

  const held = a.send();
  const b = await cluster.join('b');
  expect(await cluster.outcomeAfter(100, held)).toMatchObject({ memberEpoch: 2 });
  await cluster.keepAlive([a, b], 3000);
  expect([a.grants.length, b.grants.length]).toEqual([2, 0]);
  expect(before).toEqual(expect.arrayContaining(a.grants));
  expect((await cluster.call('groupList', { partitions: [0] })).groups).toEqual([
    { name: 'billing', state: 2, memberCount: 2 },
  ]);

  await a.commit(7, before);
  void a.send({ releasedEpoch: a.epoch });
  await cluster.outcomeAfter(100, b.send());
  expect([...a.partitions, ...b.partitions].sort()).toEqual(ALL);
  expect(b.grants.map(({ committed }) => committed.offset)).toEqual([7, 7]);
});

test('a clean leave hands over at once', async () => {
  const cluster = await GroupCluster.start();
  const [a, b] = [await cluster.join('a'), await cluster.join('b')];
  await cluster.settle([a, b]);
  await cluster.outcomeAfter(100, Promise.all([b.send(), a.send({ leave: true })]));
  expect(b.partitions).toEqual(ALL);
});

test.each([
  { sessionTimeoutMs: 6000, heldMs: 1000 },
  { sessionTimeoutMs: 900, heldMs: 300 },
])(
  'with a session of $sessionTimeoutMs ms, a heartbeat is held $heldMs ms and writes nothing',
  async (row) => {
    const cluster = await GroupCluster.start();
    const a = await cluster.join('a', row);
    const end = await cluster.logEnd();
    const held = a.send({ blockages: [{ topicId: idOf('orders'), offset: 3 }] });
    expect(await cluster.outcomeAfter(row.heldMs - 10, held)).toBe('waiting');
    expect(await cluster.outcomeAfter(60, held)).toEqual({ memberEpoch: 1 });
    await cluster.keepAlive([a], 60_000);
    expect(await cluster.logEnd()).toBe(end);
  },
);

test('a silent member is removed when its session ends, and not before', async () => {
  const cluster = await GroupCluster.start();
  const [a, b] = [await cluster.join('a'), await cluster.join('b')];
  await cluster.settle([a, b]);
  await cluster.keepAlive([b], SESSION_MS - 2500);
  expect(b.grants).toHaveLength(2);
  await cluster.keepAlive([b], 2500);
  expect(b.partitions).toEqual(ALL);
  await expect(a.beat()).rejects.toMatchObject(code('UNKNOWN_MEMBER'));
});

test('a member that never lets go is removed, however often it is heard from', async () => {
  const cluster = await GroupCluster.start();
  const [a, b] = [await cluster.join('a'), await cluster.join('b')];
  await cluster.keepAlive([a, b], RELEASE_MS - 1500);
  await expect(cluster.keepAlive([a, b], 2000)).rejects.toMatchObject(code('UNKNOWN_MEMBER'));
  await cluster.settle([b]);
  expect(b.partitions).toEqual(ALL);
});

test('an old heartbeat releases nothing that was taken later', async () => {
  const cluster = await GroupCluster.start();
  const [a, b] = [await cluster.join('a'), await cluster.join('b')];
  await a.beat({ knownEpoch: 1, releasedEpoch: 9 });
  await a.beat({ knownEpoch: 0 });
  await b.beat();
  expect([a.grants.length, b.grants.length]).toEqual([2, 0]);
  await expect(a.beat({ knownEpoch: 9 })).rejects.toMatchObject(code('UNKNOWN_MEMBER'));
});

test('a delayed join brings no member back, even after a failover, and the group vanishes', async () => {
  const cluster = await GroupCluster.start({ size: 3 });
  const a = await cluster.join('a');
  await a.beat({ leave: true });
  await a.beat({ leave: true });
  await cluster.member('overtaken').beat({ leave: true });
  await cluster.elect(2);
  await expect(cluster.join('a')).rejects.toMatchObject(code('UNKNOWN_MEMBER'));
  await expect(cluster.join('overtaken')).rejects.toMatchObject(code('UNKNOWN_MEMBER'));
  await expect(cluster.memberIds()).rejects.toMatchObject(code('UNKNOWN_GROUP'));
  expect((await cluster.call('groupList', { partitions: [0] })).groups).toEqual([]);
});

test('a departure is forgotten in the end', async () => {
  const cluster = await GroupCluster.start();
  await (await cluster.join('a')).beat({ leave: true });
  await cluster.wait(6 * 60_000);
  await expect(cluster.join('a')).rejects.toMatchObject(code('UNKNOWN_MEMBER'));
  await cluster.wait(5 * 60_000);
  expect((await cluster.join('a')).partitions).toEqual(ALL);
});

async function withStaticMember() {
  const cluster = await GroupCluster.start();
  const [a, b] = [await cluster.join('a', { instanceId: 'pod-0' }), await cluster.join('b')];
  await cluster.settle([a, b]);
  return { cluster, a, b, epochOfB: b.epoch };
}

test("a static member's successor takes its partitions, and nobody else notices", async () => {
  const { cluster, a, b, epochOfB } = await withStaticMember();
  await expect(cluster.join('a2', a.terms)).rejects.toMatchObject(code('INSTANCE_IN_USE', /pod-0/));
  await a.beat({ leave: true });
  expect((await cluster.call('groupInspect')).members.map(({ away }) => away)).toEqual([true, false]);
  expect(await a.commit(1)).toEqual(['PARTITION_REVOKED', 'PARTITION_REVOKED']);
  await cluster.keepAlive([b], 3000);

  const successor = await cluster.join('a2', a.terms);
  await b.beat();
  expect([successor.partitions, b.epoch]).toEqual([a.partitions, epochOfB]);
  expect(await successor.commit(1)).toEqual(['ok', 'ok']);
  await expect(cluster.join('a', a.terms)).rejects.toMatchObject(code('UNKNOWN_MEMBER'));
});

test('the successor of a static member that died waits out its session, and then moves nothing', async () => {
  const { cluster, a, b, epochOfB } = await withStaticMember();
  await expect(cluster.join('a2', a.terms)).rejects.toMatchObject(code('INSTANCE_IN_USE'));
  await cluster.keepAlive([b], SESSION_MS + 1000);
  expect([(await cluster.join('a2', a.terms)).partitions, b.epoch]).toEqual([a.partitions, epochOfB]);
});

test('a static member with no successor loses its place when its session ends', async () => {
  const { cluster, a, b } = await withStaticMember();
  await a.beat({ leave: true });
  await cluster.keepAlive([b], SESSION_MS + 1000);
  expect([b.partitions, await cluster.memberIds()]).toEqual([ALL, ['b']]);
});

const addedLater = ({ grants }) =>
  grants.filter((each) => each.addedLater).map((each) => `${each.topic}/${each.partition}`);

test('new topics and partitions are granted at once, as added later', async () => {
  const cluster = await GroupCluster.start({ topics: { orders: 1, 'eu-log': 1, other: 1 } });
  const a = await cluster.join('a', { topics: ['orders', 'refunds'], patterns: ['-log$', 'groups'] });
  expect([a.partitions, addedLater(a)]).toEqual([['eu-log/0', 'orders/0'], []]);

  for (const [change, added] of [
    [{ orders: 2 }, 'orders/1'],
    [{ refunds: 1 }, 'refunds/0'],
    [{ 'us-log': 1 }, 'us-log/0'],
  ]) {
    const held = a.send();
    Object.assign(cluster.topics, change);
    await cluster.publish();
    await cluster.outcomeAfter(100, held);
    expect(addedLater(a)).toContain(added);
  }
  const b = await cluster.join('b', { topics: ['other'] });
  expect([b.partitions, addedLater(b)]).toEqual([['other/0'], []]);
});

test('what is created while a group has no members counts as added later', async () => {
  const cluster = await GroupCluster.start({ topics: { orders: 1 } });
  const a = await cluster.join('a', { patterns: ['^orders'] });
  await a.commit(1);
  await a.beat({ leave: true });
  cluster.topics = { orders: 2, 'orders-eu': 1 };
  await cluster.elect(1);
  expect(addedLater(await cluster.join('b', a.terms)).sort()).toEqual(['orders-eu/0', 'orders/1']);
});

test('a blockage is shown while it is reported, and outlasts its member until a commit passes it', async () => {
  const cluster = await GroupCluster.start();
  const shown = async () =>
    (await cluster.call('groupInspect')).partitions.flatMap((each) => each.blockage ?? []);
  const blockage = {
    topicId: idOf('orders'),
    partition: 2,
    offset: 5,
    sinceMs: 1,
    attempts: 3,
    lastError: 'x'.repeat(5000),
  };
  const kept = [{ ...blockage, lastError: 'x'.repeat(1000) }];
  const a = await cluster.join('a');
  await a.beat({ blockages: [blockage] });
  expect(await shown()).toEqual(kept);
  await a.beat();
  expect(await shown()).toEqual([]);

  await a.beat({ leave: true, blockages: [blockage] });
  await cluster.elect(1);
  const b = await cluster.join('b');
  await b.commit(5);
  expect(await shown()).toEqual(kept);
  await b.commit(6);
  expect(await shown()).toEqual([]);
});

test.each([
  [{ group: '' }, /group's name/],
  [{ group: 'é'.repeat(128) }, /255 bytes/],
  [{ topics: [] }, /at least one topic/],
  [{ topics: ['no spaces'] }, /not a topic name/],
  [{ topics: Array.from({ length: 10_001 }, (_, index) => `t${index}`) }, /at most 10000 topics/],
  [{ topics: ['huge'] }, /at most 50000 partitions/],
  [{ clientId: 'x'.repeat(256) }, /client id/],
  [{ sessionTimeoutMs: 99 }, /session timeout/],
  [{ releaseTimeoutMs: 2 ** 31 }, /release timeout/],
  [{ patterns: ['(?=a)'] }, /RE2's syntax/],
  [{ patterns: ['a'.repeat(501)] }, /500 characters/],
  [{ patterns: ['a{1000}'.repeat(3)] }, /too complex/],
  [{ patterns: Array(101).fill('a') }, /at most 100 patterns/],
])('bad terms %# are refused, and nothing is written', async (terms, message) => {
  const cluster = await GroupCluster.start({ topics: { orders: 1, huge: 50_001 } });
  await expect(cluster.join('a', terms)).rejects.toMatchObject(code('INVALID_ARGUMENT', message));
  expect(await cluster.logEnd()).toBe(0);
});

test('a group refuses the member that would make it too large, and keeps the others', async () => {
  const cluster = await GroupCluster.start();
  await cluster.run(
    Promise.all(Array.from({ length: 50 }, (_, index) => cluster.member(`m${index}`).send())),
  );
  const topics = Array.from({ length: 9900 }, (_, index) => `t${index}`);
  await expect(cluster.join('wide', { topics })).rejects.toMatchObject(
    code('INVALID_ARGUMENT', /members times topics/),
  );
  expect(await cluster.memberIds()).toHaveLength(50);
});

test('a pattern that would make a backtracking matcher run for ever is harmless', async () => {
  const cluster = await GroupCluster.start({ topics: { [`${'a'.repeat(200)}-`]: 1, aaa: 1 } });
  expect((await cluster.join('a', { topics: [], patterns: ['^(a+)+$'] })).partitions).toEqual(['aaa/0']);
});

test('held heartbeats neither starve their connection nor delay a shutdown', async () => {
  const cluster = await GroupCluster.start();
  const members = Array.from({ length: 300 }, (_, index) => cluster.member('a', { group: `g${index}` }));
  await cluster.run(Promise.all(members.map((member) => member.send())));
  const held = Promise.all(members.map((member) => member.send()));
  expect(await cluster.outcomeAfter(100, cluster.send('ping'))).toEqual({});
  expect(await cluster.outcomeAfter(0, held)).toBe('waiting');
  expect(await cluster.outcomeAfter(300, cluster.brokers[1].shard.close())).toBeUndefined();
  expect(await cluster.run(held)).toHaveLength(300);
});
