import { KafkaError, type RequestOf, ZERO_UUID } from '@tailrace/kafka-protocol';
import type { StoredOffset } from '@tailrace/rpc';
import type { Guard } from '../../core/guard.js';
import type { GroupView } from '../../groups/descriptions.js';
import { unknownMember } from '../../groups/membership.js';
import { PartitionMap } from '../../groups/partition-map.js';
import type { Group } from '../../groups/state.js';
import type { Handler, RequestContext } from '../handler.js';
import { KafkaRefusal } from '../refusal.js';
import { forEachGroup } from './batches.js';
import { atCoordinator } from './failures.js';
import { byNamedTopic, findTopic, refusesTopic } from './topics.js';

const FIRST_VERSION_WITH_GROUP_ERROR = 2;
const FIRST_BATCHED_VERSION = 8;

type Query = RequestOf<'OffsetFetch'>['groups'][number];
type TopicQuery = NonNullable<Query['topics']>[number];

export const offsetFetch: Handler<'OffsetFetch'> = {
  versions: [1, 10],
  async handle(request, context) {
    if (context.version >= FIRST_BATCHED_VERSION) {
      const answer = (query: Query) => fetchGroup(query, request.requireStable, context);
      return { groups: await forEachGroup(context, request.groups, ({ groupId }) => groupId, answer) };
    }
    const topics = request.topics?.map((topic) => ({ ...topic, topicId: ZERO_UUID })) ?? null;
    return fetchGroup(
      { groupId: request.groupId, memberId: null, memberEpoch: -1, topics },
      request.requireStable,
      context,
    );
  },
};

function fetchGroup(query: Query, requireStable: boolean, context: RequestContext) {
  const { groupId } = query;
  return atCoordinator(
    context,
    'describeGroup',
    groupId,
    (coordinator) =>
      coordinator.read(groupId, (view) => {
        checkReader(view.group, query);
        const asked = query.topics ? withoutRepeats(query.topics) : allCommitted(view, context.guard);
        const topics = asked.map((topic) => readTopic(view, topic, requireStable, context.guard));
        return { groupId, topics, errorCode: 0 };
      }),
    ({ errorCode }) => {
      const failed = context.version < FIRST_VERSION_WITH_GROUP_ERROR ? (query.topics ?? []) : [];
      const topics = failed.map((topic) => answerTopic(topic, () => ({ errorCode })));
      return { groupId, topics, errorCode };
    },
  );
}

function checkReader({ name, membership, classic }: Group, { memberId, memberEpoch }: Query): void {
  if (membership.isBlank || !classic.isBlank || (!memberId && memberEpoch < 0)) return;
  const member = membership.member(memberId ?? '');
  if (!member) throw unknownMember(name, memberId ?? '');
  if (memberEpoch !== member.epoch)
    throw new KafkaRefusal(
      'STALE_MEMBER_EPOCH',
      `The member's epoch is ${member.epoch}, not ${memberEpoch}.`,
    );
}

/** An offset can carry kilobytes of metadata, so repeats would let a short request ask for a huge reply. */
function withoutRepeats(topics: readonly TopicQuery[]): TopicQuery[] {
  const seen = new PartitionMap<true>();
  return topics.map((topic) => {
    const topicId = topic.name || topic.topicId;
    const partitionIndexes = topic.partitionIndexes.filter((partition) => {
      const isFirst = !seen.get({ topicId, partition });
      seen.set({ topicId, partition }, true);
      return isFirst;
    });
    return { ...topic, partitionIndexes };
  });
}

function allCommitted({ group: { offsets }, topics }: GroupView, guard: Guard): TopicQuery[] {
  const committed = [...offsets.keys()].filter((at) => offsets.get(at)?.position ?? offsets.get(at)?.kafka);
  const shown = byNamedTopic(committed, topics).filter(({ topicName }) =>
    guard.may('describeTopic', topicName),
  );
  return shown.map(({ topicId, topicName, partitions }) => ({
    name: topicName,
    topicId,
    partitionIndexes: partitions,
  }));
}

function readTopic({ group, topics }: GroupView, query: TopicQuery, requireStable: boolean, guard: Guard) {
  const topic = findTopic(topics, query);
  if (refusesTopic(guard, 'describeTopic', topic, query))
    return answerTopic(query, () => ({ errorCode: KafkaError.TOPIC_AUTHORIZATION_FAILED }));
  const topicId = topic?.id;
  const errorCode = topicId || query.topicId === ZERO_UUID ? KafkaError.NONE : KafkaError.UNKNOWN_TOPIC_ID;
  return answerTopic(query, (partition) => {
    const at = { topicId: topicId ?? '', partition };
    if (requireStable && group.pending.has(at)) return { errorCode: KafkaError.UNSTABLE_OFFSET_COMMIT };
    return { ...group.offsets.get(at), errorCode };
  });
}

function answerTopic(
  { name, topicId, partitionIndexes }: TopicQuery,
  read: (partition: number) => Partial<StoredOffset> & { errorCode: number },
) {
  const partitions = partitionIndexes.map((partitionIndex) => {
    const { position, kafka, errorCode } = read(partitionIndex);
    const { min, max } = position?.lastEpoch ?? { min: -1, max: -1 };
    return {
      partitionIndex,
      committedOffset: position?.offset ?? -1,
      committedLeaderEpoch: kafka?.leaderEpoch ?? (min === max ? max : -1),
      metadata: kafka?.metadata ?? '',
      errorCode,
    };
  });
  return { name, topicId, partitions };
}
