import type { StoredSpell, Topic } from '@tailrace/rpc';
import { assign, type Target } from './assignment/assign.js';
import { assignmentRecord, subscriptionOf } from './membership.js';
import { dropOffsets } from './offsets.js';
import { withinLimits } from './overflow.js';
import { type PartitionId, PartitionMap } from './partition-map.js';
import { type GroupRecord, put } from './records.js';
import { type Group, keptOf, type Member } from './state.js';
import type { Interest, TopicCatalog } from './topic-catalog.js';

/** Who should hold what. It is not stored: a new coordinator works it out again from what the members hold. */
export function targetOf({ membership }: Group, topics: TopicCatalog): Target & { leftOutCount: number } {
  const resolved = new Map<string, Topic[]>();
  const topicsOf = (subscription: Interest) => {
    const key = keyOf(subscription);
    const found = resolved.get(key) ?? topics.resolve(subscription);
    resolved.set(key, found);
    return found;
  };
  const { subscribers, leftOutCount } = withinLimits(
    membership.members().map(({ id, terms, spells }) => ({
      id,
      topics: topicsOf(terms),
      held: keptOf(spells),
    })),
  );
  return { ...assign(subscribers), leftOutCount };
}

/** Brings what a group stores about topics up to date, and erases a group that has nothing left. */
export function followTopics(group: Group, topics: TopicCatalog): GroupRecord[] {
  const { name, membership } = group;
  const dropped = dropOffsets(group, (id) => topics.wasDeleted(id));
  const hasMembers = membership.terms.size > 0;
  if (!hasMembers && dropped.length === group.offsetCount) return [...dropped, ...eraseHistory(group)];
  const deletedIds = [...membership.topics.keys()].filter((id) => topics.wasDeleted(id));
  return [
    ...dropped,
    ...deletedIds.map((id) => put('topic', { group: name, id }, undefined)),
    ...(hasMembers ? subscribe(group, topics) : []),
  ];
}

/** Deletes what a group stores beside its members and offsets. */
export function eraseHistory({ name: group, membership }: Group): GroupRecord[] {
  if (membership.isBlank) return [];
  return [
    put('epoch', { group }, undefined),
    put('subscription', { group }, undefined),
    ...Array.from(membership.topics.keys(), (id) => put('topic', { group, id }, undefined)),
  ];
}

/**
 * One step towards the target: takes away what must move, and grants what nobody holds. A grant carries the
 * committed offset, so it waits while a transaction may yet change that.
 */
export function reconcile(group: Group, target: Target): GroupRecord[] {
  const epoch = group.membership.epoch + 1;
  const taken = new PartitionMap<true>();
  const steps = group.membership.members().map((member) => {
    const spells = polls(member)
      ? member.spells
      : revoke(withStableInheritance(group, member), target, epoch);
    for (const spell of spells) taken.set(spell, true);
    return { member, spells };
  });

  const records = steps.flatMap(({ member, spells }) => {
    if (polls(member)) return [];
    const granted = (target.partitionsOf.get(member.id) ?? []).filter(
      (at) => !taken.get(at) && !group.pending.has(at),
    );
    if (spells === member.spells && granted.length === 0) return [];
    const all = [...spells, ...granted.map((at) => newSpell(at, epoch))];
    return assignmentRecord(group, member.id, { epoch, away: member.away, spells: all });
  });
  return records.length > 0 ? [put('epoch', { group: group.name }, { epoch }), ...records] : [];
}

/** Whether an offset that has just ceased to be pending may have held up a grant, or kept an empty group alive. */
export function awaitsEnd({ membership, offsetCount }: Group, at: PartitionId): boolean {
  return membership.terms.size > 0 ? !membership.holders.get(at) : offsetCount === 0;
}

/** What a successor takes over is granted to it afresh. */
function withStableInheritance({ pending }: Group, member: Member): Member {
  return member.epoch > 0 ? member : { ...member, spells: member.spells.filter((at) => !pending.has(at)) };
}

/** Kafka's clients hold no heartbeat open. They expect to be told of every epoch, so each step waits for them to ask. */
export function polls({ terms, away }: Member): boolean {
  return terms.kafka !== undefined && !away;
}

/** One step towards the target for a member that polls, knows its epoch, and has let go of all that was taken. */
export function advance(group: Group, target: Target, member: Member): GroupRecord[] {
  const { id, revoked, spellAt } = member;
  const epoch = group.membership.epoch + 1;
  const kept = revoked.length > 0 ? keptOf(member.spells) : member.spells;
  const spells = revoke({ ...member, spells: kept }, target, epoch);
  const isFree = (at: PartitionId) => !group.membership.holders.get(at) || spellAt.get(at)?.revokedEpoch;
  const granted = (target.partitionsOf.get(id) ?? []).filter(isFree).map((at) => newSpell(at, epoch));
  if (spells === member.spells && granted.length === 0) return [];
  return [
    put('epoch', { group: group.name }, { epoch }),
    assignmentRecord(group, id, { epoch, away: false, spells: [...spells, ...granted] }),
  ];
}

export function hasReached(target: Target, { id, spells }: Member): boolean {
  return (
    spells.length === (target.partitionsOf.get(id)?.length ?? 0) &&
    spells.every((spell) => spell.revokedEpoch === 0 && target.ownerOf.get(spell) === id)
  );
}

/** Gives the member's own array back if nothing changes. */
function revoke(
  { id, epoch: memberEpoch, away, spells }: Member,
  target: Target,
  epoch: number,
): readonly StoredSpell[] {
  const stays = (spell: StoredSpell) => target.ownerOf.get(spell) === id;
  // A successor has been told nothing yet, and a member that is away reads nothing. Neither has to let go first.
  if (memberEpoch === 0) return spells.filter(stays).map((spell) => newSpell(spell, epoch));
  const mustGo = (spell: StoredSpell) => spell.revokedEpoch === 0 && !stays(spell);
  if (!spells.some(mustGo)) return spells;
  if (away) return spells.filter(stays);
  return spells.map((spell) => (mustGo(spell) ? { ...spell, revokedEpoch: epoch } : spell));
}

function newSpell({ topicId, partition }: PartitionId, epoch: number): StoredSpell {
  return { topicId, partition, epoch, revokedEpoch: 0 };
}

function subscribe({ name: group, membership }: Group, topics: TopicCatalog): GroupRecord[] {
  const before = membership.subscription;
  const now = subscriptionOf([...membership.terms.values()]);
  const awaited = new Set(before && topics.resolve(before).map(({ id }) => id));
  const note = ({ id, partitionCount }: Topic) =>
    put('topic', { group, id }, { initialPartitions: awaited.has(id) ? 0 : partitionCount });
  const noted = topics.resolve(now).flatMap((topic) => (membership.topics.has(topic.id) ? [] : note(topic)));
  return before && keyOf(before) === keyOf(now) ? noted : [...noted, put('subscription', { group }, now)];
}

function keyOf({ topics, patterns, user }: Interest): string {
  return JSON.stringify([topics, patterns, user]);
}
