import { TailraceError } from '@tailrace/errors';
import {
  type Blockage,
  type Grant,
  type GroupHeartbeatResponse,
  type GroupInspectResponse,
  type GroupPartition,
  GroupState,
  type GroupSummary,
  quote,
} from '@tailrace/rpc';
import { unknownMember } from './membership.js';
import { isPassed } from './offsets.js';
import { type PartitionId, PartitionMap } from './partition-map.js';
import type { Group } from './state.js';
import type { TopicCatalog } from './topic-catalog.js';

/** What a member's last heartbeat told this coordinator. */
export interface Sighting {
  readonly address: string;
  readonly blockages: readonly Blockage[];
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

export function summarize({ name, membership }: Group): GroupSummary {
  const assignments = [...membership.assignments.values()];
  let state: GroupState = GroupState.GROUP_STATE_STABLE;
  if (assignments.length === 0) state = GroupState.GROUP_STATE_EMPTY;
  else if (assignments.some(({ epoch, revoked }) => epoch === 0 || revoked.length > 0))
    state = GroupState.GROUP_STATE_REBALANCING;
  return { name, state, memberCount: assignments.length };
}

export function inspect(
  group: Group,
  topics: TopicCatalog,
  sightingOf: (memberId: string) => Sighting | undefined,
): GroupInspectResponse {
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

  const describe = (at: PartitionId): GroupPartition | [] => {
    const topic = topics.topic(at.topicId)?.name;
    if (!topic) return [];
    const stored = group.offsets.get(at);
    const blockage = [reported.get(at), stored?.blockage].find((each) => each && !isPassed(each, stored));
    return { ...at, topic, committed: stored?.position, ownerId: owners.get(at) ?? '', blockage };
  };
  return {
    summary: summarize(group),
    members: members.map(({ id, terms, away }) => ({
      memberId: id,
      terms,
      away,
      address: sightingOf(id)?.address ?? '',
    })),
    partitions: [...owners.keys()].flatMap(describe).sort(byTopicAndPartition),
  };
}

function byTopicAndPartition(a: GroupPartition, b: GroupPartition): number {
  return Number(a.topic > b.topic) - Number(a.topic < b.topic) || a.partition - b.partition;
}
