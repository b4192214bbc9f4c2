// What OffsetCommit and TxnOffsetCommit have in common.
import {
  KafkaError,
  type KafkaErrorName,
  type RequestOf,
  type ResponseInput,
} from '@tailrace/kafka-protocol';
import type { Claim } from '../../groups/classic/identity.js';
import { unknownMember } from '../../groups/membership.js';
import type { NewOffset } from '../../groups/offsets.js';
import { PartitionMap } from '../../groups/partition-map.js';
import type { Group, Member } from '../../groups/state.js';
import type { ErrorNames } from '../errors.js';
import type { RequestContext } from '../handler.js';
import { KafkaRefusal } from '../refusal.js';
import { groupNotFound } from './failures.js';
import { findTopic, hasPartition, refusesTopic, unknownPartitionCode } from './topics.js';

/** Kafka's default for `offset.metadata.max.bytes`, which counts characters. */
const MAX_METADATA_LENGTH = 4096;

export const COMMIT_NAMES: ErrorNames = {
  RECORD_TOO_LARGE: 'INVALID_COMMIT_OFFSET_SIZE',
  INVALID_ARGUMENT: 'INVALID_COMMIT_OFFSET_SIZE',
};

const REFUSALS_OF_ALL = new Set<number>([
  KafkaError.GROUP_AUTHORIZATION_FAILED,
  KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
]);

type Request = RequestOf<'OffsetCommit'> | RequestOf<'TxnOffsetCommit'>;
type Response = ResponseInput<'OffsetCommit'> & ResponseInput<'TxnOffsetCommit'>;
type PartitionCommit = Request['topics'][number]['partitions'][number];

/** Sets aside the partitions that are refused whoever commits. `respond` gives its code to all the others. */
export function sift(request: Request, { core, guard }: RequestContext) {
  // Of a partition that is named again, only the last is written.
  const accepted = new PartitionMap<NewOffset>();
  const refusals = new Map<PartitionCommit, number>();
  let refusedTopicCount = 0;
  for (const named of request.topics) {
    const topic = findTopic(core.groups.topics, named);
    const isRefused = refusesTopic(guard, 'read', topic, named);
    if (isRefused) refusedTopicCount++;
    for (const each of named.partitions) {
      if (isRefused) refusals.set(each, KafkaError.TOPIC_AUTHORIZATION_FAILED);
      else if (!hasPartition(topic, each.partitionIndex))
        refusals.set(each, unknownPartitionCode(topic, named));
      else if ((each.committedMetadata?.length ?? 0) > MAX_METADATA_LENGTH)
        refusals.set(each, KafkaError.OFFSET_METADATA_TOO_LARGE);
      else accepted.set({ topicId: topic.id, partition: each.partitionIndex }, newOffset(topic.id, each));
    }
  }
  const respond = (errorCode: number): Response => ({
    topics: request.topics.map((topic) => ({
      ...topic,
      partitions: topic.partitions.map((each) => {
        const refusal = refusals.get(each);
        const isMinor = refusal === undefined || refusal === KafkaError.OFFSET_METADATA_TOO_LARGE;
        return {
          partitionIndex: each.partitionIndex,
          errorCode: isMinor || REFUSALS_OF_ALL.has(errorCode) ? errorCode || (refusal ?? 0) : refusal,
        };
      }),
    })),
  });
  const isAllRefused = refusedTopicCount > 0 && accepted.size === 0;
  return { accepted: [...accepted.values()], isAllRefused, respond };
}

function newOffset(topicId: string, commit: PartitionCommit): NewOffset {
  const {
    partitionIndex: partition,
    committedOffset: offset,
    committedLeaderEpoch,
    committedMetadata,
  } = commit;
  return {
    topicId,
    partition,
    position: offset < 0 ? undefined : { offset, lastEpoch: undefined },
    grantEpoch: 0,
    sequence: 0,
    kafka: { metadata: committedMetadata ?? '', leaderEpoch: Math.max(committedLeaderEpoch, -1) },
  };
}

export function claimOf({ memberId, groupInstanceId, generationIdOrMemberEpoch }: Request): Claim {
  return { memberId, instanceId: groupInstanceId ?? '', generationId: generationIdOrMemberEpoch };
}

export function checkGroupExists(group: Group, maySayNotFound: boolean): void {
  if (group.exists) return;
  throw maySayNotFound
    ? groupNotFound(group.name)
    : new KafkaRefusal('ILLEGAL_GENERATION', 'The group has none.');
}

export function pollingMember({ name, membership }: Group, memberId: string): Member {
  const member = membership.member(memberId);
  if (!member?.terms.kafka || member.away) throw unknownMember(name, memberId);
  return member;
}

/** A commit can cross a heartbeat. It is still good for the partitions that the member has held since it was made. */
export function checkMemberEpoch(
  member: Member,
  epoch: number,
  commits: readonly NewOffset[],
  refusal: KafkaErrorName,
): void {
  const heldSince = (at: NewOffset) => (member.spellAt.get(at)?.epoch ?? Infinity) <= epoch;
  if (epoch !== member.epoch && (epoch > member.epoch || !commits.every(heldSince)))
    throw new KafkaRefusal(refusal, `The member's epoch is ${member.epoch}, not ${epoch}.`);
}
