import type * as rpc from '@tailrace/rpc';
import { GroupState } from '@tailrace/rpc';
import { type OffsetsDescription, offsetsOf, present } from './descriptions.js';
import { completeList } from './incomplete-list.js';
import type { PartitionName } from './options.js';

export interface GroupSummary {
  readonly name: string;
  /** `'rebalancing'` while some partition is on its way from one member to another. */
  readonly state: 'empty' | 'rebalancing' | 'stable';
  readonly memberCount: number;
}

export interface GroupDescription extends GroupSummary {
  /** The sum and the highest of the partitions'. Both are null when any partition's is. */
  readonly lag: number | null;
  readonly lagMs: number | null;
  readonly members: readonly MemberDescription[];
  /** Every partition of the group's topics, in order of topic and partition. */
  readonly partitions: readonly GroupPartition[];
}

export interface MemberDescription {
  readonly id: string;
  readonly clientId: string | null;
  readonly instanceId: string | null;
  /** Where its last heartbeat came from. */
  readonly address: string | null;
  /** A static member that has left, and whose partitions wait for its successor. */
  readonly away: boolean;
  readonly partitions: readonly PartitionName[];
}

export interface GroupPartition
  extends PartitionName,
    Omit<OffsetsDescription, 'offsetAtTime' | 'timestampBound'> {
  /** A member's id. */
  readonly owner: string | null;
  /** The next record to handle, or null when the group has committed nothing here. */
  readonly committedOffset: number | null;
  /**
   * The offsets from the commit, or from the start if that is later, to the end. 0 when they hold no record to read, and
   * null when `error` is set.
   */
  readonly lag: number | null;
  /** The age of the first record among them, by its timestamp, or 0. Null when `error` is set. */
  readonly lagMs: number | null;
  /** The record that keeps the commit from moving, if one does. */
  readonly stuck: StuckRecord | null;
}

export interface StuckRecord {
  readonly offset: number;
  /** When its first attempt began, in milliseconds since 1970. */
  readonly sinceMs: number;
  /** Those that have failed. */
  readonly attempts: number;
  readonly lastError: string | null;
}

export interface GroupReset {
  readonly group: string;
  readonly executed: boolean;
  /** The group did not exist before the call. */
  readonly newGroup: boolean;
  /** While there is any, the reset can only be previewed. */
  readonly liveMemberCount: number;
  readonly partitions: readonly OffsetChange[];
}

export interface OffsetChange extends PartitionName {
  /** Null, as is `difference`, when the group had committed nothing there. */
  readonly oldOffset: number | null;
  readonly newOffset: number;
  /** Above 0 records are skipped, and below 0 they are handled again. */
  readonly difference: number | null;
}

export function groupListOf({ groups, failures }: rpc.ListGroupsResponse): GroupSummary[] {
  const consequence = 'Groups may be missing, because a coordinator gave no answer.';
  return completeList(groups.map(groupSummaryOf), failures, consequence);
}

export function groupOf(response: rpc.DescribeGroupResponse): GroupDescription {
  const partitions = response.partitions.map(groupPartitionOf);
  const members = new Map(response.members.map((member) => [member.memberId, memberOf(member)]));
  for (const { owner, topic, partition } of partitions) {
    if (owner) members.get(owner)?.partitions.push({ topic, partition });
  }
  const isKnown = partitions.every(({ lag }) => lag !== null);
  return {
    ...groupSummaryOf(response.summary),
    lag: isKnown ? partitions.reduce((sum, { lag }) => sum + (lag ?? 0), 0) : null,
    lagMs: isKnown ? partitions.reduce((most, { lagMs }) => Math.max(most, lagMs ?? 0), 0) : null,
    members: [...members.values()],
    partitions,
  };
}

export function offsetChangeOf({ topic, partition, oldOffset, newOffset }: rpc.OffsetReset): OffsetChange {
  const difference = oldOffset === undefined ? null : newOffset - oldOffset;
  return { topic, partition, oldOffset: oldOffset ?? null, newOffset, difference };
}

function groupSummaryOf(summary: rpc.GroupSummary | undefined): GroupSummary {
  const { name, state, memberCount } = present(summary);
  if (state === GroupState.GROUP_STATE_EMPTY) return { name, state: 'empty', memberCount };
  return { name, state: state === GroupState.GROUP_STATE_STABLE ? 'stable' : 'rebalancing', memberCount };
}

function memberOf({ memberId, terms, address, away }: rpc.GroupMember) {
  return {
    id: memberId,
    clientId: terms?.clientId || null,
    instanceId: terms?.instanceId || null,
    address: address || null,
    away,
    partitions: [] as PartitionName[],
  };
}

function groupPartitionOf({ standing, offsets, lag, lagMs }: rpc.PartitionLag): GroupPartition {
  const { topic, ownerId, committed, blockage } = present(standing);
  return {
    topic,
    ...offsetsOf(present(offsets)),
    owner: ownerId || null,
    committedOffset: committed?.offset ?? null,
    lag: lag ?? null,
    lagMs: lagMs ?? null,
    stuck: blockage ? stuckRecordOf(blockage) : null,
  };
}

function stuckRecordOf({ offset, sinceMs, attempts, lastError }: rpc.Blockage): StuckRecord {
  return { offset, sinceMs, attempts, lastError: lastError || null };
}
