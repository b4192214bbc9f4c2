import { Consumer } from '@tailrace/consumer';
import { APIS, consumerAssignment } from '@tailrace/kafka-protocol';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  ClassicMember,
  Committer,
  outcomeOf,
  PollingMember,
  share,
} from '../../services/broker/src/kafka/groups/members.fixture.js';
import { numbered, write } from '../consumer/topics.fixture.js';
import { failure, useCluster } from './admin.fixture.js';
import { WireClient } from './wire-client.fixture.js';

const PATIENTLY = { timeout: 20_000, interval: 20 };
const rig = useCluster({ size: 3, shards: 2 });
let topicCount = 0;

async function connect(address) {
  const link = await WireClient.connect(address, 'app');
  onTestFinished(() => link.close());
  return link;
}

/** A connection to the group's coordinator, once that has replayed its log. */
function coordinatorOf(groupId, via = rig.kafka) {
  return vi.waitFor(async () => {
    const [node] = (await via.call('FindCoordinator', { coordinatorKeys: [groupId] })).coordinators;
    expect(outcomeOf(node)).toBe('NONE');
    const link = await connect(node);
    expect(outcomeOf(await link.call('OffsetFetch', { groupId, topics: [] }, 7))).toBe('NONE');
    return Object.assign(link, { node });
  }, PATIENTLY);
}

/** A new topic, and a group of the same name. */
async function setUp(partitions = 2) {
  const name = `topic-${++topicCount}`;
  await rig.admin.createTopic({ name, partitions });
  return { name, names: { groupId: name, topic: name }, link: await coordinatorOf(name) };
}

function ourConsumer(name) {
  const consumer = new Consumer({ brokers: rig.cluster.brokers, topics: [name], group: name });
  onTestFinished(() => consumer.close());
  return consumer;
}

const versionsOf = (name) =>
  Array.from(
    { length: APIS[name].maxVersion - APIS[name].minVersion + 1 },
    (_, index) => APIS[name].minVersion + index,
  );

test('every form of FindCoordinator names the one node that serves a group, and each node lists its own', async () => {
  const { name, names, link } = await setUp();
  const { nodeId, host, port } = link.node;
  expect(await rig.kafka.call('FindCoordinator', { key: name }, 0)).toMatchObject({ nodeId, host, port });
  expect(await rig.kafka.call('FindCoordinator', { key: name, keyType: 2 }, 3)).toMatchObject(
    failure('INVALID_REQUEST', 'no coordinator'),
  );
  for (const node of (await rig.kafka.call('Metadata', { topics: [] })).brokers) {
    const other = await connect(node);
    const isIt = node.nodeId === nodeId;
    expect(await new Committer(other, names).commit(0, 1)).toBe(isIt ? 'NONE' : 'NOT_COORDINATOR');
    const listed = async (filters) =>
      (await other.call('ListGroups', filters)).groups.some(({ groupId }) => groupId === name);
    expect(await listed({ statesFilter: ['EMPTY'], typesFilter: ['Classic'] })).toBe(isIt);
    expect([await listed({ statesFilter: ['Stable'] }), await listed({ typesFilter: ['consumer'] })]).toEqual(
      [false, false],
    );
  }
});

test('offsets keep their metadata and epoch, in every version', async () => {
  const { name, names, link } = await setUp();
  const tool = new Committer(link, names);
  const topicId = (await rig.kafka.call('Metadata', { topics: [{ name }] })).topics[0].topicId;
  for (const version of versionsOf('OffsetCommit')) {
    const partitions = [
      { partitionIndex: 0, committedOffset: version, committedMetadata: 'é', committedLeaderEpoch: 7 },
    ];
    expect(await tool.commit(0, 0, { topics: [{ name, topicId, partitions }] }, version)).toBe('NONE');
    expect(await tool.committed(0)).toMatchObject({
      committedOffset: version,
      metadata: 'é',
      committedLeaderEpoch: version < 6 ? -1 : 7,
    });
  }
  for (const version of versionsOf('OffsetFetch')) {
    const offsetsOf = async (topics) => {
      const reply = await link.call(
        'OffsetFetch',
        { groupId: name, topics, groups: [{ groupId: name, topics }] },
        version,
      );
      return (reply.groups[0] ?? reply).topics[0].partitions.map(({ committedOffset }) => committedOffset);
    };
    expect(await offsetsOf([{ name, topicId, partitionIndexes: [0, 1, 9, 0] }])).toEqual([10, -1, -1]);
    if (version > 1) expect(await offsetsOf(null)).toEqual([10]);
  }
  expect(await tool.commit(2, 1)).toBe('UNKNOWN_TOPIC_OR_PARTITION');
  expect(await tool.commit(0, 1, { committedMetadata: 'x'.repeat(4097) })).toBe('OFFSET_METADATA_TOO_LARGE');
  expect([await tool.commit(0, -1), (await tool.committed(0)).committedOffset]).toEqual(['NONE', -1]);
});

test('an application moves between a Kafka client and ours, whatever epoch was committed', async () => {
  const { name, names, link } = await setUp(1);
  await write(rig.cluster, name, [numbered(0, 10)]);
  const tool = new Committer(link, names);
  await tool.commit(0, 4, { committedLeaderEpoch: 77, committedMetadata: 'mirrored' });
  const consumer = ourConsumer(name);
  const offsets = [];
  for await (const { offset } of consumer.records({ untilEnd: true })) offsets.push(offset);
  await consumer.close();
  expect(offsets).toEqual([4, 5, 6, 7, 8, 9]);
  const { leaderEpoch } = (await rig.kafka.call('Metadata', { topics: [{ name }] })).topics[0].partitions[0];
  expect(await tool.committed(0)).toMatchObject({
    committedOffset: 10,
    committedLeaderEpoch: leaderEpoch,
    metadata: '',
  });
});

test('a classic group shows with its owners and lag, and is protected while it has members', async () => {
  const { name, names, link } = await setUp(1);
  await write(rig.cluster, name, [numbered(0, 10)]);
  const member = new ClassicMember(link, names);
  await member.join();
  await member.sync([[member, [0, 5]]]);
  await member.commit(0, 3);
  expect(await rig.admin.describeGroup(name)).toMatchObject({
    state: 'stable',
    lag: 7,
    members: [{ id: member.memberId, clientId: 'app', partitions: [{ topic: name, partition: 0 }] }],
  });

  const notEmpty = { code: 'GROUP_NOT_EMPTY' };
  await expect(rig.admin.deleteGroup(name)).rejects.toMatchObject(notEmpty);
  await expect(rig.admin.resetGroup({ group: name, to: 'earliest', execute: true })).rejects.toMatchObject(
    notEmpty,
  );
  await expect(ourConsumer(name).batches().next()).rejects.toThrow("Kafka's classic protocol");
  const topics = [{ name, partitions: [{ partitionIndex: 0 }] }];
  const deleteOffset = async () =>
    outcomeOf((await link.call('OffsetDelete', { groupId: name, topics })).topics[0].partitions[0]);
  const deleteGroup = async () =>
    outcomeOf((await link.call('DeleteGroups', { groupsNames: [name] })).results[0]);
  expect([await deleteOffset(), await deleteGroup()]).toEqual([
    'GROUP_SUBSCRIBED_TO_TOPIC',
    'NON_EMPTY_GROUP',
  ]);
  await member.leave();
  expect([await deleteOffset(), (await member.committed(0)).committedOffset]).toEqual(['NONE', -1]);
  expect([await deleteGroup(), await deleteGroup()]).toEqual(['NONE', 'GROUP_ID_NOT_FOUND']);
});

test('a group can still be described and deleted after its last offset is', async () => {
  const { name, names, link } = await setUp();
  expect(await new Committer(link, names).commit(0, 5)).toBe('NONE');
  await link.call('OffsetDelete', { groupId: name, topics: [{ name, partitions: [{ partitionIndex: 0 }] }] });
  expect((await link.call('DescribeGroups', { groups: [name] })).groups).toMatchObject([
    { groupState: 'Empty' },
  ]);
  expect(outcomeOf((await link.call('DeleteGroups', { groupsNames: [name] })).results[0])).toBe('NONE');
});

test("our members share a group with Kafka's newer ones, and show in both forms of description", async () => {
  const { name, names, link } = await setUp(4);
  const theirs = new PollingMember(link, 'theirs', names);
  await theirs.join();
  const ours = ourConsumer(name);
  const reading = ours.batches().next();
  await vi.waitFor(async () => {
    await theirs.step();
    const [group] = (await link.call('ConsumerGroupDescribe', { groupIds: [name] })).groups;
    const half = { assignment: { topicPartitions: [{ topicName: name, partitions: { length: 2 } }] } };
    expect(group).toMatchObject({ groupState: 'Stable', members: [half, half] });
  }, PATIENTLY);
  const [{ members }] = (await link.call('DescribeGroups', { groups: [name] })).groups;
  const held = members.flatMap(
    ({ memberAssignment }) => consumerAssignment.decode(memberAssignment).assignedPartitions[0].partitions,
  );
  expect(held.sort()).toEqual([0, 1, 2, 3]);
  await ours.close();
  await reading;
});

test('a coordinator fails over with no rebalance under either protocol, and a held join is sent on', async () => {
  const groups = [await setUp()];
  const brokerOf = ({ link }) => link.node.nodeId % 1_000_000;
  const stopped = brokerOf(groups[0]);
  while (groups.length < 3) {
    const group = await setUp();
    if (brokerOf(group) === stopped) groups.push(group);
  }
  const classic = new ClassicMember(groups[0].link, { ...groups[0].names, sessionTimeoutMs: 60_000 });
  await classic.join();
  await classic.sync([[classic, [0, 1]]]);
  await classic.commit(0, 5);
  const newer = new PollingMember(groups[1].link, 'm', groups[1].names);
  await newer.join();
  await newer.step();
  const terms = { ...groups[2].names, sessionTimeoutMs: 60_000 };
  const first = new ClassicMember(groups[2].link, terms);
  const second = new ClassicMember(await coordinatorOf(groups[2].name), terms);
  await first.join();
  await second.join({}, 9);
  const held = second.join({}, 9).then(outcomeOf, () => 'NOT_COORDINATOR');
  await vi.waitFor(async () => expect(await first.beat()).toBe('REBALANCE_IN_PROGRESS'), PATIENTLY);

  await rig.cluster.stopBroker(stopped);
  expect(await held).toBe('NOT_COORDINATOR');
  const via = await connect(rig.cluster.brokers[stopped % 3]);
  for (const member of [classic, newer, first, second])
    member.link = await coordinatorOf(member.groupId, via);
  expect([await classic.beat(), (await classic.committed(0)).committedOffset]).toEqual(['NONE', 5]);
  expect((await classic.sync()).assignment).toEqual(share([0, 1], classic.topic));
  expect(await newer.send()).toMatchObject({ errorCode: 0, memberEpoch: newer.epoch, assignment: null });
  expect(await Promise.all([first.join(), second.join({}, 9)])).toMatchObject([
    { generationId: 2, members: { length: 2 } },
    { generationId: 2 },
  ]);
});
