import type { StoredGeneration } from '@tailrace/rpc';
import { type GroupRecord, put } from '../records.js';
import type { Group } from '../state.js';
import { chooseProtocol } from './protocols.js';
import { type ClassicMember, EMPTY, JOINING, SYNCING } from './state.js';

export function changeGeneration({ name, classic }: Group, change: Partial<StoredGeneration>): GroupRecord {
  return put('generation', { group: name }, { ...classic.generation, ...change });
}

/** For a group that has no classic members. */
export function eraseGeneration({ name, classic }: Group): GroupRecord[] {
  return classic.isBlank ? [] : [put('generation', { group: name }, undefined)];
}

export function eraseMember({ name: group }: Group, id: string): GroupRecord[] {
  return [put('classicMember', { group, id }, undefined), put('share', { group, id }, undefined)];
}

/** Those that stay must join again. */
export function removeMembers(group: Group, ids: ReadonlySet<string>): GroupRecord[] {
  if (ids.size === 0) return [];
  const { members, generation } = group.classic;
  const emptied = { id: generation.id + 1, phase: EMPTY, protocolName: '', leaderId: '' };
  return [
    ...[...ids].flatMap((id) => eraseMember(group, id)),
    changeGeneration(group, ids.size === members.size ? emptied : { phase: JOINING }),
  ];
}

/** Starts the next generation if every member has joined it. */
export function completeJoin(group: Group): GroupRecord[] {
  const { classic } = group;
  if (classic.phase !== JOINING) return [];
  for (const member of classic.members.values()) if (!classic.hasJoined(member)) return [];
  return nextGeneration(group, classic.sorted());
}

/** Starts it without those that are late. Static members keep their places until their sessions end. */
export function forceJoin(group: Group): GroupRecord[] {
  const { classic } = group;
  const members = classic.sorted();
  const stays = (member: ClassicMember) => classic.hasJoined(member) || member.instanceId !== '';
  const lateIds = members.filter((member) => !stays(member)).map(({ id }) => id);
  return [...removeMembers(group, new Set(lateIds)), ...nextGeneration(group, members.filter(stays))];
}

/** Gives nothing while none of them has joined, and so none can lead. */
function nextGeneration(group: Group, members: readonly ClassicMember[]): GroupRecord[] {
  const { classic } = group;
  const joined = members.filter((member) => classic.hasJoined(member));
  const leader = joined.find(({ id }) => id === classic.generation.leaderId) ?? joined[0];
  if (!leader) return [];
  const protocolName = chooseProtocol([leader, ...members.filter((member) => member !== leader)]);
  return [
    changeGeneration(group, {
      id: classic.generation.id + 1,
      phase: SYNCING,
      protocolName,
      leaderId: leader.id,
    }),
  ];
}
