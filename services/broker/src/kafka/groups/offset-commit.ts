import { KafkaError, type RequestOf, type ResponseInput } from '@tailrace/kafka-protocol';
import { checkClaim, rebalancing } from '../../groups/classic/identity.js';
import { SYNCING } from '../../groups/classic/state.js';
import { liveMemberCount } from '../../groups/commit.js';
import { unknownMember } from '../../groups/membership.js';
import { type NewOffset, storeOffsets } from '../../groups/offsets.js';
import { PartitionMap } from '../../groups/partition-map.js';
import type { Group } from '../../groups/state.js';
import type { TopicCatalog } from '../../groups/topic-catalog.js';
import type { Handler } from '../handler.js';
import { KafkaRefusal } from '../refusal.js';
import { atCoordinator, groupNotFound } from './failures.js';
import { findTopic, hasPartition, unknownPartitionCode } from './topics.js';

/** Kafka's default for `offset.metadata.max.bytes`, which counts characters. */
const MAX_METADATA_LENGTH = 4096;
const FIRST_VERSION_WITH_MEMBER_EPOCHS = 9;

type Request = RequestOf<'OffsetCommit'>;
type TopicCommit = Request['topics'][number];
type PartitionCommit = TopicCommit['partitions'][number];

export const offsetCommit: Handler<'OffsetCommit'> = {
  versions: [2, 10],
  handle(request, context) {
    const { groupId, memberId } = request;
    const { topics } = context.core.groups;
    const { accepted, refusals } = sift(request, topics);
    const respond = (errorCode: number): ResponseInput<'OffsetCommit'> => ({
      topics: request.topics.map((topic) => ({
        ...topic,
        partitions: topic.partitions.map((each) => {
          const refusal = refusals.get(each);
          const isMinor = refusal === undefined || refusal === KafkaError.OFFSET_METADATA_TOO_LARGE;
          return {
            partitionIndex: each.partitionIndex,
            errorCode: isMinor ? errorCode || (refusal ?? 0) : refusal,
          };
        }),
      })),
    });
    return atCoordinator(
      context,
      groupId,
      (coordinator) => {
        const reply = coordinator.change(groupId, (group) => {
          checkCommitter(group, request, accepted, context.version);
          return { records: storeOffsets(group, accepted), reply: respond(KafkaError.NONE) };
        });
        return coordinator.classic.attend(groupId, memberId, reply);
      },
      ({ errorCode }) => respond(errorCode),
      { RECORD_TOO_LARGE: 'INVALID_COMMIT_OFFSET_SIZE', INVALID_ARGUMENT: 'INVALID_COMMIT_OFFSET_SIZE' },
    );
  },
};

function sift(request: Request, topics: TopicCatalog) {
  // Of a partition that is named again, only the last is written.
  const accepted = new PartitionMap<NewOffset>();
  const refusals = new Map<PartitionCommit, number>();
  for (const named of request.topics) {
    const topic = findTopic(topics, named);
    for (const each of named.partitions) {
      if (!hasPartition(topic, each.partitionIndex)) refusals.set(each, unknownPartitionCode(topic, named));
      else if ((each.committedMetadata?.length ?? 0) > MAX_METADATA_LENGTH)
        refusals.set(each, KafkaError.OFFSET_METADATA_TOO_LARGE);
      else accepted.set({ topicId: topic.id, partition: each.partitionIndex }, newOffset(topic.id, each));
    }
  }
  return { accepted: [...accepted.values()], refusals };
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

function checkCommitter(
  group: Group,
  request: Request,
  commits: readonly NewOffset[],
  version: number,
): void {
  const { memberId, groupInstanceId, generationIdOrMemberEpoch: epoch } = request;
  if (epoch < 0 && liveMemberCount(group) === 0) return;
  const hasEpochs = version >= FIRST_VERSION_WITH_MEMBER_EPOCHS;
  if (!group.exists)
    throw hasEpochs
      ? groupNotFound(group.name)
      : new KafkaRefusal('ILLEGAL_GENERATION', 'The group has none.');
  if (!group.classic.isBlank) {
    checkClaim(group, { memberId, instanceId: groupInstanceId ?? '', generationId: epoch });
    if (group.classic.phase === SYNCING) throw rebalancing();
    return;
  }

  const member = group.membership.member(memberId);
  if (!member?.terms.kafka || member.away) throw unknownMember(group.name, memberId);
  if (!hasEpochs)
    throw new KafkaRefusal('UNSUPPORTED_VERSION', 'This member commits with version 9 or later.');
  // A commit can cross a heartbeat. It is still good for the partitions that the member has held since it was made.
  const heldSince = (at: NewOffset) => (member.spellAt.get(at)?.epoch ?? Infinity) <= epoch;
  if (epoch !== member.epoch && (epoch > member.epoch || !commits.every(heldSince)))
    throw new KafkaRefusal('STALE_MEMBER_EPOCH', `The member's epoch is ${member.epoch}, not ${epoch}.`);
}
