// Requests that mean something to a group of any type, in any state.
import type { Sequence } from '../sequence.js';
import type { Side } from '../side.js';
import {
  byTopic,
  createTopic,
  type Place,
  placesOf,
  TIMEOUT_MS,
  type Topic,
  wrongPlaces,
} from './known-topics.js';
import { NEWER_VERSIONS, untilEnded } from './transaction-state.js';

const MAX_METADATA_BYTES = 4096;
const STATES = ['Empty', 'Stable', 'stable', 'PreparingRebalance', 'CompletingRebalance', 'Reconciling'];

export interface Group {
  readonly groupId: string;
  topics: readonly Topic[];
  /** Every commit includes it and no request deletes it, since only Kafka keeps a group that has no offsets. */
  readonly anchor: Place;
}

export async function groupOf(s: Sequence, topics: readonly Topic[]): Promise<Group> {
  return {
    groupId: s.name('group'),
    topics,
    anchor: { topic: await createTopic(s, 'anchor', 1), partition: 0 },
  };
}

export interface Committer {
  readonly memberId?: string;
  readonly generationIdOrMemberEpoch?: number;
  readonly groupInstanceId?: string | null;
}

function somePlaces(s: Sequence, { topics }: Group, mistakeChance: number): [string | undefined, Place[]] {
  const [mistake, place] = s.mistake(mistakeChance, wrongPlaces(s, s.pick(topics)));
  return [mistake, [...s.some(placesOf(topics)).slice(0, 3), ...(place ? [place] : [])]];
}

function someGroupIds(s: Sequence, { groupId }: Group): [string | undefined, string[]] {
  const [mistake, groupIds = [groupId]] = s.mistake(0.25, {
    'an unknown group': [s.name('unknown'), groupId],
    'an empty group id': [''],
    'a repeated group': [groupId, groupId],
  });
  return [mistake, groupIds];
}

export function commit(
  s: Sequence,
  group: Group,
  committer: (side: Side) => Committer = () => ({}),
  committerMistake?: string,
) {
  const [placeMistake, places] = somePlaces(s, group, committerMistake ? 0 : 0.15);
  const [mistake = committerMistake ?? placeMistake, change] = s.mistake(
    committerMistake || placeMistake ? 0 : 0.2,
    {
      'long metadata': { committedMetadata: 'm'.repeat(MAX_METADATA_BYTES + 1) },
      'a negative offset': { committedOffset: s.pick([-1, -5]) },
    },
  );
  const topics = byTopic([...places, group.anchor], (place) => ({
    partitionIndex: place.partition,
    committedOffset: s.pick([0, s.random.below(1000), 2 ** 40]),
    committedLeaderEpoch: s.pick([-1, 0, 3]),
    committedMetadata: s.pick(['', null, 'naïve', 'm'.repeat(MAX_METADATA_BYTES)]),
    ...(place === places[0] && change),
  }));
  return s.call('OffsetCommit', (side) => ({ groupId: group.groupId, ...committer(side), topics }), {
    mistake,
  });
}

/** A whole transaction of the newer protocol, in which a member, or one who claims to be, commits. */
export async function commitInTransaction(
  s: Sequence,
  { groupId, topics: known }: Group,
  committer: (side: Side) => Committer,
  mistake?: string,
) {
  const transactionalId = s.name('committer');
  const producer = await s.call('InitProducerId', { transactionalId, transactionTimeoutMs: TIMEOUT_MS });
  const as = { transactionalId, producerId: -1, producerEpoch: -1, ...producer };
  const topics = byTopic(s.some(placesOf(known)), ({ partition }) => ({
    partitionIndex: partition,
    committedOffset: s.random.below(1000),
  }));
  const options = { mistake, version: s.version('TxnOffsetCommit', NEWER_VERSIONS.TxnOffsetCommit) };
  await s.call('TxnOffsetCommit', (side) => ({ ...as, groupId, ...committer(side), topics }), options);
  await s.call('EndTxn', { ...as, committed: s.random.chance(0.7) }, { version: NEWER_VERSIONS.EndTxn });
  await untilEnded(s, transactionalId);
}

export function fetchOffsets(
  s: Sequence,
  group: Group,
  member?: (side: Side) => object,
  memberMistake?: string,
) {
  const version = s.version('OffsetFetch', member ? 9 : 0);
  const [groupMistake, groupIds] = memberMistake ? [memberMistake, [group.groupId]] : someGroupIds(s, group);
  const [mistake = groupMistake, places] = somePlaces(s, group, groupMistake ? 0 : 0.2);
  const named = byTopic(places, (place) => place.partition).map(({ name, topicId, partitions }) => ({
    name,
    topicId,
    partitionIndexes: partitions,
  }));
  const topics = version >= 2 && s.random.chance(0.4) ? null : named;
  const requireStable = s.random.chance(0.5);
  const request = (side: Side) => {
    const groups = groupIds.map((groupId) => ({ groupId, topics, ...member?.(side) }));
    return { groupId: groupIds[0] as string, topics, groups, requireStable };
  };
  return s.call('OffsetFetch', request, { mistake, version });
}

function deleteOffsets(s: Sequence, group: Group) {
  const [groupMistake, [groupId]] = someGroupIds(s, group);
  const [mistake = groupMistake, places] = somePlaces(s, group, groupMistake ? 0 : 0.25);
  const topics = byTopic(places, (place) => ({ partitionIndex: place.partition }));
  return s.call('OffsetDelete', { groupId: groupId as string, topics }, { mistake });
}

export function deleteGroups(s: Sequence, group: Group) {
  const [mistake, groupsNames] = someGroupIds(s, group);
  return s.call('DeleteGroups', { groupsNames }, { mistake });
}

function describeGroups(s: Sequence, group: Group) {
  const [mistake, groups] = someGroupIds(s, group);
  return s.call('DescribeGroups', { groups, includeAuthorizedOperations: s.random.chance(0.2) }, { mistake });
}

function describeConsumerGroups(s: Sequence, group: Group) {
  const [mistake, groupIds] = someGroupIds(s, group);
  const request = { groupIds, includeAuthorizedOperations: s.random.chance(0.2) };
  return s.call('ConsumerGroupDescribe', request, { mistake });
}

function listGroups(s: Sequence) {
  const [mistake, change] = s.mistake(0.2, {
    'an unknown state': { statesFilter: ['Bewildered'] },
    'an unknown type': { typesFilter: ['quilting'] },
  });
  const statesFilter = s.pick([[], s.some(STATES)]);
  const typesFilter = s.pick([[], s.some(['classic', 'Consumer'])]);
  return s.call('ListGroups', { statesFilter, typesFilter, ...change }, { mistake });
}

/** What a tool that is no member asks of a group. */
export function outsiderSteps(s: Sequence, group: Group) {
  const steps = [
    commit,
    fetchOffsets,
    fetchOffsets,
    deleteOffsets,
    describeGroups,
    describeConsumerGroups,
    listGroups,
  ];
  return steps.map((step) => () => step(s, group));
}
