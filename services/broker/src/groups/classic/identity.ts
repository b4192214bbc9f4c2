import { quote } from '@tailrace/rpc';
import { KafkaRefusal } from '../../kafka/refusal.js';
import { unknownMember } from '../membership.js';
import type { Group } from '../state.js';
import type { ClassicMember } from './state.js';

/** Who a request says that it is from. Either id may be empty. */
export interface Identity {
  readonly memberId: string;
  readonly instanceId: string;
}

export interface Claim extends Identity {
  readonly generationId: number;
}

export function identify({ name, classic }: Group, { memberId, instanceId }: Identity): ClassicMember {
  const member = classic.members.get(memberId);
  if (member && (!instanceId || member.instanceId === instanceId)) return member;
  throw classic.holderOf(instanceId) ? fencedInstance(instanceId) : unknownMember(name, memberId);
}

/** Fails unless it is made by a member of the current generation. */
export function checkClaim(group: Group, claim: Claim): void {
  identify(group, claim);
  const { id } = group.classic.generation;
  if (claim.generationId !== id)
    throw new KafkaRefusal('ILLEGAL_GENERATION', `The generation is ${id}, not ${claim.generationId}.`);
}

export function fencedInstance(instanceId: string): KafkaRefusal {
  return new KafkaRefusal('FENCED_INSTANCE_ID', `Another member has the instance id ${quote(instanceId)}.`);
}

export function rebalancing(): KafkaRefusal {
  return new KafkaRefusal('REBALANCE_IN_PROGRESS', 'The group is rebalancing.');
}
