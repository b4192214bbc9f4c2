import { TailraceError } from '@tailrace/errors';
import {
  type Blockage,
  type GroupHeartbeatRequest,
  type MemberTerms,
  quote,
  type StoredAssignment,
  type StoredSubscription,
} from '@tailrace/rpc';
import { eraseGeneration } from './classic/rebalance.js';
import { checkCount, checkDepartureCount, checkTerms } from './limits.js';
import { keepBlockages } from './offsets.js';
import { type GroupRecord, put } from './records.js';
import { type Group, type GroupTable, keptOf, type Member } from './state.js';
import type { TopicCatalog } from './topic-catalog.js';

/** The records for a heartbeat. Assignments are left to `reconcile`, which runs once for all of a turn's heartbeats. */
export function heartbeat(
  table: GroupTable,
  topics: TopicCatalog,
  request: GroupHeartbeatRequest,
): GroupRecord[] {
  const { memberId, knownEpoch } = request;
  const group = table.group(request.group);
  const member = group.membership.member(memberId);
  if (member && !member.away && knownEpoch <= member.epoch) {
    if (!request.leave) return release(group, member, Math.min(request.releasedEpoch, knownEpoch));
    const blockages = request.blockages.filter(
      (each) => member.spellAt.get(each) && topics.topic(each.topicId),
    );
    return leave(group, member, blockages);
  }

  const hasGone = member?.away || table.hasDeparted(group.name, memberId);
  if (hasGone && request.leave) return [];
  if (hasGone || knownEpoch !== 0) throw unknownMember(group.name, memberId);
  checkDepartureCount(table.departures.size);
  // A leave can overtake its own join.
  return request.leave ? [departure(group, memberId)] : join(group, topics, memberId, request.terms);
}

export function unknownMember(group: string, memberId: string): TailraceError {
  return new TailraceError(
    'UNKNOWN_MEMBER',
    `The group ${quote(group)} has no member ${quote(memberId)}. It has left, was not heard from within its session ` +
      'timeout, or was too slow to let go of a partition.',
  );
}

export function holderOfInstance({ membership }: Group, instanceId: string | undefined): Member | undefined {
  if (!instanceId) return undefined;
  for (const [id, terms] of membership.terms)
    if (terms.instanceId === instanceId) return membership.member(id);
  return undefined;
}

export function subscriptionOf(terms: readonly StoredSubscription[]): StoredSubscription {
  const union = (field: keyof StoredSubscription) => {
    const all = new Set<string>();
    for (const each of terms) for (const name of each[field]) all.add(name);
    return [...all].sort();
  };
  return { topics: union('topics'), patterns: union('patterns') };
}

export function removeMember(group: Group, id: string): GroupRecord[] {
  const key = { group: group.name, id };
  // Kafka's clients join again under the same id.
  const departures = group.membership.terms.get(id)?.kafka ? [] : [departure(group, id)];
  return [put('terms', key, undefined), put('assignment', key, undefined), ...departures];
}

/** Keeps a static member's partitions for its successor. */
export function sendAway(group: Group, { id, epoch, spells }: Member): GroupRecord[] {
  const kept = keptOf(spells);
  return [assignmentRecord(group, id, { epoch, away: true, spells: kept })];
}

export function assignmentRecord(group: Group, id: string, assignment: StoredAssignment): GroupRecord {
  return put('assignment', { group: group.name, id }, assignment);
}

export function join(
  group: Group,
  topics: TopicCatalog,
  id: string,
  terms: MemberTerms | undefined,
): GroupRecord[] {
  checkTerms(group.name, terms);
  if (group.classic.members.size > 0) {
    throw new TailraceError(
      'GROUP_NOT_EMPTY',
      `The group ${quote(group.name)} has members that use Kafka's classic protocol, and others cannot join them. ` +
        'Stop them first, or use another group.',
    );
  }
  const predecessor = holderOfInstance(group, terms.instanceId);
  if (predecessor && !predecessor.away) {
    throw new TailraceError(
      'INSTANCE_IN_USE',
      `The group ${quote(group.name)} has a member with the instance id ${quote(terms.instanceId)}. If that one has ` +
        'died, its place is free when its session ends. Otherwise give each consumer its own instance id.',
    );
  }
  checkRoom(group, topics, terms, predecessor ? 0 : 1);
  return [
    ...eraseGeneration(group),
    ...(predecessor ? removeMember(group, predecessor.id) : []),
    put('terms', { group: group.name, id }, terms),
    assignmentRecord(group, id, { epoch: 0, away: false, spells: [...(predecessor?.spells ?? [])] }),
  ];
}

export function changeTerms(
  group: Group,
  topics: TopicCatalog,
  id: string,
  terms: MemberTerms,
): GroupRecord[] {
  checkTerms(group.name, terms);
  checkRoom(group, topics, terms, 0);
  return [put('terms', { group: group.name, id }, terms)];
}

function checkRoom(
  { name, membership }: Group,
  topics: TopicCatalog,
  terms: MemberTerms,
  added: number,
): void {
  const memberCount = membership.terms.size + added;
  checkCount(name, 'members', memberCount);
  const subscription = subscriptionOf([...membership.terms.values(), terms]);
  checkCount(name, 'topics by name', subscription.topics.length);
  checkCount(name, 'patterns', subscription.patterns.length);
  const resolved = topics.resolve(subscription);
  checkCount(
    name,
    'members times topics',
    memberCount * Math.max(resolved.length, subscription.topics.length),
  );
  const partitionCount = resolved.reduce((sum, topic) => sum + topic.partitionCount, 0);
  checkCount(name, 'partitions', partitionCount);
}

function leave(group: Group, member: Member, blockages: readonly Blockage[]): GroupRecord[] {
  const going = member.terms.instanceId ? sendAway(group, member) : removeMember(group, member.id);
  return [...keepBlockages(group, blockages), ...going];
}

function release(group: Group, { id, epoch, spells, revoked }: Member, releasedEpoch: number): GroupRecord[] {
  if (!revoked.some(({ revokedEpoch }) => revokedEpoch <= releasedEpoch)) return [];
  const kept = spells.filter(({ revokedEpoch }) => revokedEpoch === 0 || revokedEpoch > releasedEpoch);
  return [assignmentRecord(group, id, { epoch, away: false, spells: kept })];
}

function departure(group: Group, id: string): GroupRecord {
  return put('departure', { group: group.name, id }, {});
}
