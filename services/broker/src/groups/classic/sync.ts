import type { SharedTopic } from '@tailrace/rpc';
import { KafkaRefusal } from '../../kafka/refusal.js';
import { checkCount } from '../limits.js';
import { type GroupRecord, put } from '../records.js';
import type { Group } from '../state.js';
import { type Claim, checkClaim, rebalancing } from './identity.js';
import { changeGeneration } from './rebalance.js';
import { CONSUMER_PROTOCOL_TYPE, JOINING, STABLE, SYNCING } from './state.js';

export interface Sync extends Claim {
  /** Null when the client does not say. */
  readonly protocolType: string | null;
  readonly protocolName: string | null;
  /** By member id. Only the leader's count. */
  readonly assignments: ReadonlyMap<string, Buffer>;
  /** Reads a consumer's assignment. */
  topicsIn(assignment: Buffer): SharedTopic[];
}

/** The leader's sync stores every member's share, and makes the group stable. */
export function sync(group: Group, request: Sync): GroupRecord[] {
  checkClaim(group, request);
  const { name, classic } = group;
  const { phase, protocolType, protocolName, leaderId } = classic.generation;
  if (
    (request.protocolType ?? protocolType) !== protocolType ||
    (request.protocolName ?? protocolName) !== protocolName
  )
    throw new KafkaRefusal('INCONSISTENT_GROUP_PROTOCOL', 'The generation has chosen another protocol.');
  if (phase === JOINING) throw rebalancing();
  if (phase !== SYNCING || request.memberId !== leaderId) return [];

  let sizeBytes = 0;
  for (const { length } of request.assignments.values()) sizeBytes += length;
  checkCount(name, 'bytes of protocol metadata', sizeBytes);
  const shares = classic.sorted().map(({ id }) => {
    const assignment = request.assignments.get(id);
    const topics = assignment && protocolType === CONSUMER_PROTOCOL_TYPE ? request.topicsIn(assignment) : [];
    return put('share', { group: name, id }, assignment && { assignment, topics });
  });
  return [...shares, changeGeneration(group, { phase: STABLE })];
}
