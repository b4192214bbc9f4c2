import { quote, type StoredClassicMember } from '@tailrace/rpc';
import { KafkaRefusal } from '../../kafka/refusal.js';
import { checkCount, checkName, MAX_COUNTS, MAX_SESSION_TIMEOUT_MS, MIN_TIMEOUT_MS } from '../limits.js';
import { type GroupRecord, put } from '../records.js';
import type { Group } from '../state.js';
import { identify } from './identity.js';
import { chooseProtocol, commonProtocols, sameProtocols } from './protocols.js';
import { changeGeneration, eraseMember } from './rebalance.js';
import { type ClassicMember, JOINING, STABLE } from './state.js';

export interface Join {
  /** Empty when the member has none yet. */
  readonly memberId: string;
  readonly protocolType: string;
  readonly terms: Omit<StoredClassicMember, 'joinedGeneration'>;
}

export function checkJoin(
  { name, classic, membership }: Group,
  { memberId, protocolType, terms }: Join,
): void {
  const { sessionTimeoutMs, instanceId, protocols } = terms;
  if (sessionTimeoutMs < MIN_TIMEOUT_MS || sessionTimeoutMs > MAX_SESSION_TIMEOUT_MS) {
    throw new KafkaRefusal(
      'INVALID_SESSION_TIMEOUT',
      `A session timeout is from ${MIN_TIMEOUT_MS} to ${MAX_SESSION_TIMEOUT_MS} ms, not ${sessionTimeoutMs}.`,
    );
  }
  checkName('an instance id', instanceId, 0);
  checkCount(name, 'protocols for a member', protocols.length);

  const inconsistent = (reason: string) =>
    new KafkaRefusal('INCONSISTENT_GROUP_PROTOCOL', `The group ${quote(name)} ${reason}.`);
  if (membership.terms.size > 0)
    throw inconsistent(
      "has members that do not use Kafka's classic protocol. Stop them first, or use another group",
    );
  if (!protocolType || (classic.members.size > 0 && protocolType !== classic.generation.protocolType))
    throw inconsistent(`cannot take a member of the protocol type ${quote(protocolType)}`);
  const members = [...classic.members.values()];
  if (commonProtocols([terms, ...members]).length === 0)
    throw inconsistent('has no protocol in common with this member');

  const replaced = classic.members.get(memberId) ?? classic.holderOf(instanceId);
  const after = [terms, ...members.filter((member) => member !== replaced)];
  if (after.length > MAX_COUNTS.members)
    throw new KafkaRefusal('GROUP_MAX_SIZE_REACHED', `A group has at most ${MAX_COUNTS.members} members.`);
  let sizeBytes = 0;
  for (const member of after)
    for (const each of member.protocols) sizeBytes += each.name.length + each.metadata.length;
  checkCount(name, 'bytes of protocol metadata', sizeBytes);
}

/** A member joins under an id that the coordinator has made for it. */
export function admit(group: Group, id: string, join: Join): GroupRecord[] {
  const predecessor = group.classic.holderOf(join.terms.instanceId);
  if (predecessor) return succeed(group, predecessor, id, join);
  const leaderId = group.classic.generation.leaderId || id;
  return joinNext(group, id, join, leaderId);
}

export function rejoin(group: Group, join: Join): GroupRecord[] {
  const { memberId, terms } = join;
  const { phase, leaderId } = group.classic.generation;
  const member = identify(group, { memberId, instanceId: terms.instanceId });
  // A leader joins again when it wants to share out the work anew. Any other has only missed its reply.
  const wantsRebalance = phase === STABLE && memberId === leaderId;
  if (phase !== JOINING && !wantsRebalance && sameProtocols(member.protocols, terms.protocols)) return [];
  return joinNext(group, memberId, { ...join, terms: { ...terms, instanceId: member.instanceId } }, leaderId);
}

/** A static member takes its predecessor's place. In a stable group it takes its share too, and nothing else moves. */
function succeed(group: Group, predecessor: ClassicMember, id: string, join: Join): GroupRecord[] {
  const { name, classic } = group;
  const { generation } = classic;
  const leaderId = generation.leaderId === predecessor.id ? id : generation.leaderId;
  const voters = classic.sorted().map((member) => (member === predecessor ? { ...join.terms, id } : member));
  voters.sort((a, b) => Number(b.id === leaderId) - Number(a.id === leaderId));
  const erased = eraseMember(group, predecessor.id);
  if (generation.phase !== STABLE || chooseProtocol(voters) !== generation.protocolName)
    return [...erased, ...joinNext(group, id, join, leaderId)];
  return [
    ...erased,
    put('classicMember', { group: name, id }, { ...join.terms, joinedGeneration: generation.id }),
    put('share', { group: name, id }, classic.shares.get(predecessor.id)),
    changeGeneration(group, { leaderId }),
  ];
}

function joinNext(group: Group, id: string, { protocolType, terms }: Join, leaderId: string): GroupRecord[] {
  const joinedGeneration = group.classic.generation.id + 1;
  return [
    put('classicMember', { group: group.name, id }, { ...terms, joinedGeneration }),
    changeGeneration(group, { phase: JOINING, protocolType, leaderId }),
  ];
}
