import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '@tailrace/errors';
import type { RequestOf } from '@tailrace/kafka-protocol';
import { MemberTerms } from '@tailrace/rpc';
import { fencedInstance } from '../../groups/classic/identity.js';
import { MAX_RELEASE_TIMEOUT_MS, MIN_TIMEOUT_MS } from '../../groups/limits.js';
import {
  assignmentRecord,
  changeTerms,
  holderOfInstance,
  join,
  removeMember,
  sendAway,
  unknownMember,
} from '../../groups/membership.js';
import type { PartitionId } from '../../groups/partition-map.js';
import type { GroupRecord } from '../../groups/records.js';
import { type Group, keptOf, type Member } from '../../groups/state.js';
import type { TopicCatalog } from '../../groups/topic-catalog.js';
import type { Decision } from '../../machines/state-log.js';
import { labelOf } from '../label.js';
import { KafkaRefusal } from '../refusal.js';

export const JOIN_EPOCH = 0;
const LEAVE_EPOCH = -1;
export const STATIC_LEAVE_EPOCH = -2;
/** Kafka's default. Under this protocol the client has no say. */
const SESSION_TIMEOUT_MS = 45_000;

export type Beat = RequestOf<'ConsumerGroupHeartbeat'> & {
  readonly clientId: string;
  readonly user: string | undefined;
};

/** Maps a heartbeat of Kafka's newer protocol onto our own membership. The reply says whether the member may advance. */
export function hear(group: Group, topics: TopicCatalog, beat: Beat): Decision<GroupRecord, boolean> {
  const { memberEpoch } = beat;
  if (memberEpoch === JOIN_EPOCH) return { records: enter(group, topics, beat), reply: true };
  const member = identify(group, beat);
  if (memberEpoch === LEAVE_EPOCH) return { records: removeMember(group, member.id), reply: false };
  if (memberEpoch === STATIC_LEAVE_EPOCH) return { records: sendAway(group, member), reply: false };

  const owned = ownedIn(beat);
  const isBehind = memberEpoch < member.epoch;
  if (
    member.away ||
    memberEpoch > member.epoch ||
    (isBehind && !owned?.every((at) => member.spellAt.get(at)))
  ) {
    throw new KafkaRefusal(
      'FENCED_MEMBER_EPOCH',
      `The member's epoch is not ${memberEpoch}. It must give up its partitions and join again.`,
    );
  }
  const terms = termsOf(beat, topics, member.terms);
  const hasLetGo =
    member.revoked.length === 0 || owned?.every((at) => !member.spellAt.get(at)?.revokedEpoch) === true;
  return {
    records: isDeepStrictEqual(terms, member.terms) ? [] : changeTerms(group, topics, member.id, terms),
    // One that has missed a reply is told again first, or it could be asked to let go of what it never heard of.
    reply: !isBehind && hasLetGo,
  };
}

/** A client keeps one member id for life, so it may come back under an id that has gone, or is still here. */
function enter(group: Group, topics: TopicCatalog, beat: Beat): GroupRecord[] {
  const terms = termsOf(beat, topics, MemberTerms.create({ instanceId: beat.instanceId ?? '' }));
  if (!group.membership.member(beat.memberId)) return join(group, topics, beat.memberId, terms);
  const { id, spells, terms: before } = identify(group, beat);
  const kept = keptOf(spells);
  return [
    ...changeTerms(group, topics, id, { ...terms, instanceId: before.instanceId }),
    assignmentRecord(group, id, { epoch: 0, away: false, spells: kept }),
  ];
}

function identify(group: Group, { memberId, instanceId }: Beat): Member {
  const member = group.membership.member(memberId);
  if (member?.terms.kafka && (instanceId === null || instanceId === member.terms.instanceId)) return member;
  if (instanceId && holderOfInstance(group, instanceId)) throw fencedInstance(instanceId);
  throw unknownMember(group.name, memberId);
}

function ownedIn({ topicPartitions }: Beat): PartitionId[] | undefined {
  return topicPartitions?.flatMap(({ topicId, partitions }) =>
    partitions.map((partition) => ({ topicId, partition })),
  );
}

/** What a heartbeat leaves out stays as it was. */
function termsOf(beat: Beat, topics: TopicCatalog, before: MemberTerms): MemberTerms {
  const { subscribedTopicNames: names, subscribedTopicRegex, rebalanceTimeoutMs, rackId } = beat;
  const regex = subscribedTopicRegex ?? before.kafka?.regex ?? '';
  return {
    topics: names ? [...new Set(names)].sort() : before.topics,
    patterns: subscribedTopicRegex === null ? before.patterns : patternsOf(regex, topics),
    instanceId: before.instanceId,
    clientId: beat.clientId,
    sessionTimeoutMs: SESSION_TIMEOUT_MS,
    releaseTimeoutMs:
      rebalanceTimeoutMs < 0
        ? before.releaseTimeoutMs
        : Math.min(Math.max(rebalanceTimeoutMs, MIN_TIMEOUT_MS), MAX_RELEASE_TIMEOUT_MS),
    kafka: { regex, rackId: labelOf(rackId ?? before.kafka?.rackId ?? '') },
    ...(beat.user !== undefined && { user: beat.user }),
  };
}

/** Kafka's must match a whole name, and ours match anywhere in one. */
function patternsOf(regex: string, topics: TopicCatalog): string[] {
  if (!regex) return [];
  const anchored = `^(?:${regex})$`;
  try {
    // Alone too, since the brackets could mend one such as `a)|(b`.
    topics.resolve({ topics: [], patterns: [regex, anchored] });
  } catch (error) {
    throw new KafkaRefusal('INVALID_REGULAR_EXPRESSION', messageOf(error));
  }
  return [anchored];
}
