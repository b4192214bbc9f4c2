import { consumerAssignment, consumerSubscription } from '@tailrace/kafka-protocol';
import { GroupState, type MemberTerms, quote } from '@tailrace/rpc';
import type { Guard } from '../../core/guard.js';
import { CONSUMER_PROTOCOL_TYPE, JOINING, STABLE, SYNCING } from '../../groups/classic/state.js';
import { type GroupView, summarize } from '../../groups/descriptions.js';
import type { PartitionId } from '../../groups/partition-map.js';
import { type Group, keptOf } from '../../groups/state.js';
import { KafkaRefusal } from '../refusal.js';
import { clientHostOf } from './clients.js';
import { ASSIGNOR } from './consumer-heartbeat.js';
import { STATIC_LEAVE_EPOCH } from './consumer-membership.js';
import { groupNotFound } from './failures.js';
import { byNamedTopic } from './topics.js';

const NO_BYTES = Buffer.alloc(0);
const CONSUMER_MEMBER_TYPE = 1;
/** All of a member's patterns together could be too long for a string on the wire. */
const MAX_SHOWN_REGEX_LENGTH = 8192;
const CLASSIC_STATES = new Map<number, string>([
  [JOINING, 'PreparingRebalance'],
  [SYNCING, 'CompletingRebalance'],
  [STABLE, 'Stable'],
]);

/** Our own groups are of Kafka's type "consumer". One that has only ever had commits is classic, as on Kafka. */
function isClassic({ classic, membership }: Group): boolean {
  return !classic.isBlank || membership.isBlank;
}

export function listing(view: GroupView) {
  const { name: groupId, classic } = view.group;
  if (isClassic(view.group)) {
    const groupState = CLASSIC_STATES.get(classic.phase) ?? 'Empty';
    return { groupId, groupType: 'classic', protocolType: classic.generation.protocolType, groupState };
  }
  const { state, memberCount } = summarize(view);
  const busyState = state === GroupState.GROUP_STATE_STABLE ? 'Stable' : 'Reconciling';
  const groupState = memberCount > 0 ? busyState : 'Empty';
  return { groupId, groupType: 'consumer', protocolType: CONSUMER_PROTOCOL_TYPE, groupState };
}

/** Many tools know only this form, so groups of the newer kind are put into it too. */
export function classicDescription(view: GroupView, guard: Guard) {
  const { group } = view;
  if (!group.exists) throw groupNotFound(group.name);
  const listed = listing(view);
  if (!isClassic(group)) {
    const groupState = listed.groupState === 'Reconciling' ? 'CompletingRebalance' : listed.groupState;
    return { ...listed, groupState, protocolData: ASSIGNOR, members: asClassicMembers(view, guard) };
  }
  const { classic } = group;
  const isStable = classic.phase === STABLE;
  const members = classic.sorted().map((member) => ({
    memberId: member.id,
    groupInstanceId: member.instanceId || null,
    clientId: member.clientId,
    clientHost: clientHostOf(member.address),
    memberMetadata: isStable ? classic.metadataOf(member) : NO_BYTES,
    memberAssignment: classic.assignmentOf(member.id),
  }));
  return { ...listed, protocolData: isStable ? classic.generation.protocolName : '', members };
}

export function consumerDescription(view: GroupView, guard: Guard) {
  const { group } = view;
  if (!group.exists) throw groupNotFound(group.name);
  // This code sends Kafka's admin clients on to DescribeGroups.
  if (isClassic(group))
    throw new KafkaRefusal('GROUP_ID_NOT_FOUND', `Group ${quote(group.name)} is not a consumer group.`);
  const { epoch } = group.membership;
  const members = consumerMembers(view, guard);
  return { ...listing(view), groupEpoch: epoch, assignmentEpoch: epoch, assignorName: ASSIGNOR, members };
}

function consumerMembers({ group, topics, target, sightingOf }: GroupView, guard: Guard) {
  const assignmentOf = (partitions: Iterable<PartitionId>) => {
    const topicPartitions = byNamedTopic(partitions, topics);
    if (topicPartitions.every(({ topicName }) => guard.may('describeTopic', topicName)))
      return { topicPartitions };
    throw new KafkaRefusal(
      'TOPIC_AUTHORIZATION_FAILED',
      'The group reads topics that the user may not describe.',
    );
  };
  return group.membership.members().map(({ id, terms, epoch, away, spells }) => {
    const kept = keptOf(spells);
    const wanted = target ? (target.partitionsOf.get(id) ?? []) : kept;
    return {
      memberId: id,
      instanceId: terms.instanceId || null,
      rackId: terms.kafka?.rackId || null,
      memberEpoch: away ? STATIC_LEAVE_EPOCH : epoch,
      clientId: terms.clientId,
      clientHost: clientHostOf(sightingOf(id)?.address),
      subscribedTopicNames: terms.topics.filter((name) => guard.may('describeTopic', name)),
      subscribedTopicRegex: regexOf(terms),
      assignment: assignmentOf(kept),
      targetAssignment: assignmentOf(wanted),
      memberType: CONSUMER_MEMBER_TYPE,
    };
  });
}

function asClassicMembers(view: GroupView, guard: Guard) {
  return consumerMembers(view, guard).map((member) => {
    const assignedPartitions = member.assignment.topicPartitions.map(({ topicName, partitions }) => ({
      topic: topicName,
      partitions,
    }));
    return {
      ...member,
      groupInstanceId: member.instanceId,
      memberMetadata: consumerSubscription.encode(0, { topics: member.subscribedTopicNames }),
      memberAssignment: consumerAssignment.encode(0, { assignedPartitions }),
    };
  });
}

function regexOf({ kafka, patterns }: MemberTerms): string {
  if (kafka) return kafka.regex;
  return patterns.length > 0 ? `.*(?:${patterns.join('|')}).*`.slice(0, MAX_SHOWN_REGEX_LENGTH) : '';
}
