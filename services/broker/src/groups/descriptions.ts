import { TailraceError } from '@tailrace/errors';
import {
  type Blockage,
  type Grant,
  type GroupHeartbeatResponse,
  type GroupInspectResponse,
  type GroupMember,
  type GroupPartition,
  GroupState,
  type GroupSummary,
  MemberTerms,
  quote,
  type StoredShare,
} from '@tailrace/rpc';
import type { Target } from './assignment/assign.js';
import { type ClassicMember, STABLE } from './classic/state.js';
import { unknownMember } from './membership.js';
import { isPassed } from './offsets.js';
import { type PartitionId, PartitionMap } from './partition-map.js';
import { hasReached } from './reconcile.js';
import type { Group, Member } from './state.js';
import type { TopicCatalog } from './topic-catalog.js';

/** What a member's last heartbeat told this coordinator. */
export interface Sighting {
  readonly address: string;
  readonly blockages: readonly Blockage[];
}

/** A group, with what its coordinator knows of it and does not store. */
export interface GroupView {
  readonly group: Group;
  readonly topics: TopicCatalog;
  /** Unset while it is out of date. */
  readonly target: Target | undefined;
  sightingOf(memberId: string): Sighting | undefined;
}

export function heartbeatReply(
  { name, membership, offsets }: Group,
  topics: TopicCatalog,
  memberId: string,
  knownEpoch: number,
): GroupHeartbeatResponse {
  const member = membership.member(memberId);
  if (!member || member.away) throw unknownMember(name, memberId);
  if (member.epoch === knownEpoch) return { memberEpoch: knownEpoch, assignment: undefined };
  const grants = member.spells.flatMap((spell): Grant | [] => {
    const { topicId, partition, epoch } = spell;
    const topic = topics.topic(topicId)?.name;
    if (!topic || spell.revokedEpoch > 0) return [];
    const addedLater = partition >= (membership.topics.get(topicId)?.initialPartitions ?? 0);
    return { topic, topicId, partition, epoch, committed: offsets.get(spell)?.position, addedLater };
  });
  return { memberEpoch: member.epoch, assignment: { grants } };
}

export function summarize({ group, target }: GroupView): GroupSummary {
  const { name, membership, classic } = group;
  if (classic.members.size > 0) {
    const state =
      classic.phase === STABLE ? GroupState.GROUP_STATE_STABLE : GroupState.GROUP_STATE_REBALANCING;
    return { name, state, memberCount: classic.members.size };
  }
  const isBehind = (member: Member) => member.epoch === 0 || !(target && hasReached(target, member));
  const members = membership.members();
  let state: GroupState = GroupState.GROUP_STATE_STABLE;
  if (members.length === 0) state = GroupState.GROUP_STATE_EMPTY;
  else if (members.some(isBehind)) state = GroupState.GROUP_STATE_REBALANCING;
  return { name, state, memberCount: members.length };
}

export function inspect(view: GroupView): GroupInspectResponse {
  const { group, topics, sightingOf } = view;
  if (!group.exists)
    throw new TailraceError('UNKNOWN_GROUP', `There is no group named ${quote(group.name)}.`);
  const members = group.membership.members();
  const owners = new PartitionMap<string>();
  const reported = new PartitionMap<Blockage>();
  for (const at of group.offsets.keys()) owners.set(at, '');
  for (const { id, spells, spellAt } of members) {
    for (const spell of spells) owners.set(spell, id);
    for (const blockage of sightingOf(id)?.blockages ?? [])
      if (spellAt.get(blockage)) reported.set(blockage, blockage);
  }
  for (const [id, share] of group.classic.shares)
    for (const at of partitionsIn(share, topics)) owners.set(at, id);

  const describe = (at: PartitionId): GroupPartition | [] => {
    const topic = topics.topic(at.topicId)?.name;
    if (!topic) return [];
    const stored = group.offsets.get(at);
    const blockage = [reported.get(at), stored?.blockage].find((each) => each && !isPassed(each, stored));
    return { ...at, topic, committed: stored?.position, ownerId: owners.get(at) ?? '', blockage };
  };
  return {
    summary: summarize(view),
    members: [
      ...members.map(({ id, terms, away }) => ({
        memberId: id,
        terms,
        away,
        address: sightingOf(id)?.address ?? '',
      })),
      ...group.classic.sorted().map(describeClassic),
    ],
    partitions: [...owners.keys()].flatMap(describe).sort(byTopicAndPartition),
  };
}

/** A leader may hand out anything, so partitions that do not exist are left out. */
function partitionsIn(share: StoredShare, topics: TopicCatalog): PartitionId[] {
  return share.topics.flatMap(({ topic, partitions }) => {
    const { id: topicId = '', partitionCount = 0 } = topics.named(topic) ?? {};
    return partitions
      .filter((partition) => partition >= 0 && partition < partitionCount)
      .map((partition) => ({ topicId, partition }));
  });
}

function describeClassic({
  id,
  instanceId,
  clientId,
  sessionTimeoutMs,
  address,
}: ClassicMember): GroupMember {
  const terms = MemberTerms.create({ instanceId, clientId, sessionTimeoutMs });
  return { memberId: id, terms, away: false, address };
}

function byTopicAndPartition(a: GroupPartition, b: GroupPartition): number {
  return Number(a.topic > b.topic) - Number(a.topic < b.topic) || a.partition - b.partition;
}
