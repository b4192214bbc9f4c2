import { fromWireError, TailraceError } from '@tailrace/errors';
import {
  DataCalls,
  GROUPS_TOPIC,
  type PartitionCommit,
  quote,
  type ResetGroupRequest,
  type ResetGroupResponse,
} from '@tailrace/rpc';
import { type Asker, TOPIC } from '../guard/asker.js';
import { existingPartition, existingTopic } from '../topics/look-up.js';
import { groupCoordinators } from './coordinators.js';
import { inspectGroup, unknownGroup } from './group-look-up.js';
import { type GroupSources, standingsIn, topicsOf } from './groups.js';
import { askOffsets, type LeaderOffsets } from './leader-offsets.js';

export async function resetGroup(
  sources: GroupSources,
  request: ResetGroupRequest,
  signal: AbortSignal,
  asker: Asker,
): Promise<ResetGroupResponse> {
  checkRequest(request);
  const { state, leaders } = sources;
  const { group: name, topic, partition, timestamp } = request;
  const group = await inspectGroup(sources, name, signal);
  if (!group && topic === '') throw await unknownGroup(sources, name, signal);
  const standings = group?.partitions ?? [];
  const topics =
    topic === ''
      ? topicsOf(state, standings).filter((each) => asker.may(TOPIC.describe(each.topic.name)))
      : [existingTopic(state, topic)];
  if (topics.length === 0) throw invalid(`Group ${quote(name)} has no offsets yet. Name a topic.`);
  if (request.execute) for (const each of topics) asker.require(TOPIC.read(each.topic.name));
  const partitions =
    partition === undefined
      ? topics.flatMap((each) => each.partitions)
      : [existingPartition(state, { topic, partition })];

  const standingOf = standingsIn(topics, standings);
  const resets = (await askOffsets(leaders, partitions, signal, () => ({ timestamp }))).map((offsets) => {
    const { topic, topicId, partition, committed } = standingOf(offsets.partition);
    const newOffset = targetOffset(request, offsets, `${topic}/${partition}`);
    return { topic, topicId, partition, oldOffset: committed?.offset, newOffset };
  });
  if (request.execute) {
    const commits = resets.map(({ topicId, partition, newOffset }) => ({
      topicId,
      partition,
      grantEpoch: 0,
      position: { offset: newOffset, lastEpoch: undefined },
    }));
    await commit(sources, name, commits, signal);
  }
  return {
    partitions: resets.map(({ topicId: _, ...reset }) => reset),
    newGroup: !group,
    liveMemberCount: group?.members.filter(({ away }) => !away).length ?? 0,
  };
}

function checkRequest({ topic, partition, earliest, latest, offset, timestamp }: ResetGroupRequest): void {
  if ([earliest, latest, offset !== undefined, timestamp !== undefined].filter(Boolean).length !== 1)
    throw invalid('Say where to reset to, with one of earliest, latest, offset and timestamp.');
  if (partition !== undefined && topic === '') throw invalid(`Name the topic of partition ${partition}.`);
}

function targetOffset({ earliest, offset }: ResetGroupRequest, offsets: LeaderOffsets, name: string): number {
  const { failure, startOffset, endOffset, stableOffset = endOffset, offsetAtTime } = offsets;
  if (failure) {
    const { code, retriable, message } = fromWireError(failure);
    throw new TailraceError(
      retriable ? 'UNAVAILABLE' : code,
      `Nothing was reset, because the offsets of ${name} are not known. ${message}`,
    );
  }
  if (offset === undefined)
    return earliest ? startOffset : Math.max(startOffset, offsetAtTime ?? stableOffset);
  if (offset >= startOffset && offset <= endOffset) return offset;
  throw new TailraceError(
    'OFFSET_OUT_OF_RANGE',
    `Nothing was reset, because ${name} has no offset ${offset}. Give one from ${startOffset} to its end, ${endOffset}.`,
  );
}

/** The coordinator is what refuses while members are live, so one that joins during the call is not overrun. */
async function commit(
  sources: GroupSources,
  group: string,
  partitions: PartitionCommit[],
  signal: AbortSignal,
): Promise<void> {
  if (!sources.state.topicNamed(GROUPS_TOPIC)) await sources.topics.ensure({ name: GROUPS_TOPIC }, signal);
  const request = { group, memberId: '', sequence: 0, partitions };
  const reply = await groupCoordinators.call(sources, group, DataCalls.groupCommit, request, signal);
  if (!reply) throw new TailraceError('UNAVAILABLE', `The topic ${GROUPS_TOPIC} does not exist yet.`);
  const failure = reply.partitions.find((result) => result.failure)?.failure;
  if (failure) throw fromWireError(failure);
}

function invalid(message: string): TailraceError {
  return new TailraceError('INVALID_ARGUMENT', message);
}
