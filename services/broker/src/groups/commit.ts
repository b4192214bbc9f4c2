import { TailraceError } from '@tailrace/errors';
import {
  type GroupCommitRequest,
  type GroupCommitResponse,
  type GroupForgetResponse,
  quote,
} from '@tailrace/rpc';
import type { Decision } from '../machines/state-log.js';
import { eraseGeneration } from './classic/rebalance.js';
import { removeMember } from './membership.js';
import { commitOffsets, dropOffsets, type Fence, type Store, storeOffsets } from './offsets.js';
import { eraseHistory } from './reconcile.js';
import type { GroupRecord } from './records.js';
import type { Group } from './state.js';
import type { TopicCatalog } from './topic-catalog.js';

export function commit(
  group: Group,
  topics: TopicCatalog,
  request: GroupCommitRequest,
  store: Store = storeOffsets,
): Decision<GroupRecord, GroupCommitResponse> {
  if (request.memberId)
    return commitOffsets(group, request, memberFence(group, topics, request.memberId), store);
  checkNobodyLive(group);
  return commitOffsets(group, request, operatorFence(topics), store);
}

export function forget(group: Group): Decision<GroupRecord, GroupForgetResponse> {
  checkNobodyLive(group);
  const records = [
    ...group.membership.members().flatMap(({ id }) => removeMember(group, id)),
    ...dropOffsets(group, () => true),
    ...eraseHistory(group),
    ...eraseGeneration(group),
  ];
  return { records, reply: { deleted: group.exists } };
}

function memberFence(group: Group, topics: TopicCatalog, memberId: string): Fence {
  const member = group.membership.member(memberId);
  const spellAt = member && !member.away && member.epoch > 0 ? member.spellAt : undefined;
  return (commit) => {
    const topic = topics.topic(commit.topicId);
    if (topic && spellAt?.get(commit)?.epoch === commit.grantEpoch) return undefined;
    return new TailraceError(
      'PARTITION_REVOKED',
      `This member of the group ${quote(group.name)} no longer holds partition ${commit.partition} of ` +
        `${topic?.name ?? 'a deleted topic'}, so it cannot commit there.`,
    );
  };
}

function operatorFence(topics: TopicCatalog): Fence {
  return ({ topicId, partition }) => {
    const topic = topics.topic(topicId);
    if (!topic) return new TailraceError('UNKNOWN_TOPIC', `There is no topic with the id ${quote(topicId)}.`);
    if (partition < topic.partitionCount) return undefined;
    return new TailraceError('UNKNOWN_PARTITION', `"${topic.name}" has no partition ${partition}.`);
  };
}

export function liveMemberCount({ membership, classic }: Group): number {
  return classic.members.size + membership.members().filter(({ away }) => !away).length;
}

function checkNobodyLive(group: Group): void {
  const liveCount = liveMemberCount(group);
  if (liveCount === 0) return;
  throw new TailraceError(
    'GROUP_NOT_EMPTY',
    `The group ${quote(group.name)} has ${liveCount} live ${liveCount === 1 ? 'member' : 'members'}. Stop its consumers first.`,
  );
}
