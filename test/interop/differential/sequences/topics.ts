import { ZERO_UUID } from '@tailrace/kafka-protocol';
import type { Sequence } from '../sequence.js';
import { settingList, TIMEOUT_MS, UNKNOWN_TOPIC_ID, upTo } from './known-topics.js';

const on = (...brokerIds: number[]) => ({ brokerIds });
const placed = (...assignments: [partitionIndex: number, brokerIds: number[]][]) => ({
  numPartitions: -1,
  replicationFactor: -1,
  assignments: assignments.map(([partitionIndex, brokerIds]) => ({ partitionIndex, brokerIds })),
});

/** Creates, grows, describes and deletes a few topics, whether or not they exist at the time. */
export async function topics(s: Sequence): Promise<void> {
  const names = ['a', 'b', 'c.d'].map((suffix) => s.name(suffix));
  /** The last that each name had, which may be a deleted topic's. */
  const ids = new Map<string, string>();
  const partitionCounts = new Map<string, number>();
  const idOf = (name: string) => ids.get(name) ?? UNKNOWN_TOPIC_ID;

  async function learn() {
    const request = { topics: names.map((name) => ({ name })) };
    const reply = await s.call('Metadata', request, { version: s.version('Metadata', 10) });
    for (const { name, topicId, partitions, errorCode } of reply?.topics ?? []) {
      if (errorCode === 0) ids.set(name as string, topicId);
      partitionCounts.set(name as string, partitions.length);
    }
  }

  async function create() {
    const [mistake, change] = s.mistake<object>(0.6, {
      'no partitions': { numPartitions: 0 },
      'negative partitions': { numPartitions: -2 },
      'no replicas': { replicationFactor: 0 },
      'too many replicas': { replicationFactor: 3 },
      'an empty name': { name: '' },
      'a name of dots': { name: '..' },
      'an illegal character': { name: s.name('a b') },
      'a long name': { name: s.name('x'.repeat(250)) },
      'a name that differs by a dot': { name: s.name('c_d') },
      'a repeated topic': {},
      'a placement and a count': { ...placed([0, [1]]), numPartitions: 1 },
      'a placement with a gap': placed([0, [1]], [2, [1]]),
      'a placement on an unknown broker': placed([0, [7]]),
      'a placement twice on one broker': placed([0, [1, 1]]),
      'a placement on no broker': placed([0, []]),
      'an unknown setting': { configs: settingList({ 'no.such.setting': '1' }) },
      'a malformed setting': { configs: settingList({ 'retention.ms': 'soon' }) },
      'a null setting': { configs: settingList({ 'retention.ms': null }) },
    });
    const ordinary = s.some(names).map((name) => ({
      name,
      configs: settingList(
        s.pick<Record<string, string>>([{}, { 'retention.ms': '86400000' }, { 'cleanup.policy': 'compact' }]),
      ),
      ...s.pick([
        { numPartitions: 1 + s.random.below(3), replicationFactor: 1 },
        { numPartitions: -1, replicationFactor: -1 },
        placed([0, [1]], [1, [1]]),
      ]),
    }));
    const odd = { name: s.name('odd'), numPartitions: 1, replicationFactor: 1, ...change };
    const odds = mistake === 'a repeated topic' ? [odd, odd] : [odd];
    const topics = mistake ? [...odds, ...ordinary.slice(1)] : ordinary;
    await s.call(
      'CreateTopics',
      { topics, timeoutMs: TIMEOUT_MS, validateOnly: s.random.chance(0.3) },
      { mistake },
    );
    await learn();
  }

  async function grow() {
    const name = s.pick(names);
    const count = partitionCounts.get(name) ?? 0;
    const [mistake, change] = s.mistake<object>(0.5, {
      'the same count': { count },
      'a lower count': { count: count - 1 },
      'too few placements': { count: count + 2, assignments: [on(1)] },
      'a placement on an unknown broker': { assignments: [on(7)] },
      'a placement twice on one broker': { assignments: [on(1, 1)] },
      'a repeated topic': {},
    });
    const topic = { name, count: count + 1, assignments: s.pick([null, [on(1)]]), ...change };
    const topics = mistake === 'a repeated topic' ? [topic, topic] : [topic];
    const request = { topics, timeoutMs: TIMEOUT_MS, validateOnly: s.random.chance(0.3) };
    await s.call('CreatePartitions', request, { mistake });
    await learn();
  }

  async function remove() {
    const name = s.pick(names);
    const topicId = idOf(name);
    const [mistake, change] = s.mistake<object>(0.5, {
      'an unknown topic': { topicNames: [s.name('unknown')], topics: [{ topicId: UNKNOWN_TOPIC_ID }] },
      'an illegal name': { topicNames: ['a b'], topics: [{ name: 'a b' }] },
      'a repeated topic': { topicNames: [name, name], topics: [{ name }, { name }] },
      'a repeated id': { topics: [{ topicId }, { topicId }] },
      'a name and an id in one entry': { topics: [{ name, topicId }] },
      'a topic by name and again by id': { topics: [{ name }, { topicId }] },
      'neither name nor id': { topicNames: [], topics: [{}] },
    });
    const request = { topicNames: [name], topics: [s.pick([{ name }, { topicId }])], timeoutMs: TIMEOUT_MS };
    const version = s.version('DeleteTopics', s.pick([0, 6]));
    await s.call('DeleteTopics', { ...request, ...change }, { mistake, version });
    await learn();
  }

  function metadata() {
    const version = s.version('Metadata');
    const name = s.pick(names);
    const [mistake, wrong] = s.mistake(0.3, {
      'an illegal name': [{ name: 'a b' }, { name: '' }],
      'a repeated topic': [{ name }, { name }],
      'an unknown id': [{ name: null, topicId: UNKNOWN_TOPIC_ID }],
      'a name and an id': [
        { name: s.name('unknown'), topicId: ZERO_UUID },
        { name: null, topicId: idOf(name) },
      ],
    });
    const byName = s.some(names).map((name) => ({ name }));
    const byId = version >= 12 ? [{ name: null, topicId: idOf(name) }] : byName;
    const request = {
      topics: wrong ?? s.pick([null, [], byName, byName, byId]),
      allowAutoTopicCreation: s.random.chance(0.5),
      includeClusterAuthorizedOperations: s.random.chance(0.2),
      includeTopicAuthorizedOperations: s.random.chance(0.2),
    };
    return s.call('Metadata', request, { mistake, version });
  }

  async function reassignments() {
    if (s.trial.versionsOf('ListPartitionReassignments').length === 0) return;
    const [mistake, name = s.pick(names)] = s.mistake(0.3, { 'an unknown topic': s.name('unknown') });
    const topics = s.pick([null, [{ name, partitionIndexes: upTo(2) }]]);
    await s.call('ListPartitionReassignments', { topics }, { mistake });
  }

  await s.repeat(25, [
    create,
    create,
    create,
    grow,
    grow,
    remove,
    remove,
    metadata,
    metadata,
    metadata,
    reassignments,
  ]);
}
