import { TailraceError, toWireError } from '@tailrace/errors';
import {
  type Blockage,
  type GroupCommitRequest,
  type GroupCommitResponse,
  type PartitionCommit,
  StoredOffset,
  type StoredPendingOffset,
} from '@tailrace/rpc';
import type { Decision } from '../machines/state-log.js';
import { checkCount } from './limits.js';
import { type PartitionId, PartitionMap } from './partition-map.js';
import { type GroupRecord, put } from './records.js';
import type { Group } from './state.js';

export type Offsets = Pick<Group, 'name' | 'offsets' | 'pending'>;

/** Why the committer may not commit to this partition, if it may not. It is all that offsets know of membership. */
export type Fence = (commit: PartitionCommit) => TailraceError | undefined;

export type NewOffset = PartitionId & Omit<StoredOffset, 'blockage'>;

/** Makes the records for commits that have passed their fence. No partition is named twice. */
export type Store = (group: Offsets, commits: readonly NewOffset[]) => GroupRecord[];

type CommitOrder = Pick<StoredOffset, 'grantEpoch' | 'sequence'>;

export function commitOffsets(
  group: Offsets,
  { sequence, memberId, partitions }: GroupCommitRequest,
  fence: Fence,
  store: Store,
): Decision<GroupRecord, GroupCommitResponse> {
  checkCount(group.name, 'partitions', partitions.length);
  const accepted = new PartitionMap<NewOffset>();
  const results = partitions.map((commit) => {
    const { topicId, partition, position } = commit;
    if (!position || position.offset < 0)
      throw new TailraceError(
        'INVALID_ARGUMENT',
        'A commit needs an offset of 0 or more for each partition.',
      );
    const refusal = fence(commit);
    if (refusal) return { failure: toWireError(refusal) };

    const grantEpoch = memberId ? commit.grantEpoch : 0;
    const offset = { topicId, partition, position, grantEpoch, sequence, kafka: undefined };
    if (!isLate(offset, group.offsets.get(commit))) accepted.set(commit, offset);
    return { failure: undefined };
  });
  return { records: store(group, [...accepted.values()]), reply: { partitions: results } };
}

/** Only the commits of one spell tell in which order they were made. Others count in the order that they arrive. */
export function shareSpell(commit: CommitOrder, other: CommitOrder): boolean {
  return commit.grantEpoch > 0 && commit.grantEpoch === other.grantEpoch;
}

/** Whether it was made before `written`, or repeats it. */
export function isLate(commit: CommitOrder, written: CommitOrder | undefined): boolean {
  return written !== undefined && shareSpell(commit, written) && commit.sequence <= written.sequence;
}

/** Commits at once. Offsets that were pending before can no longer take effect, so they are dropped. */
export function storeOffsets(group: Offsets, commits: readonly NewOffset[]): GroupRecord[] {
  const { name, offsets, pending } = group;
  checkRoomForOffsets(group, commits);
  return commits.flatMap((commit) => {
    const { position, grantEpoch, sequence, kafka } = commit;
    const before = offsets.get(commit)?.blockage;
    const blockage = before && !isPassed(before, commit) ? before : undefined;
    const overtaken = pending.at(commit).filter((each) => !isLate(commit, each));
    return [
      offsetRecord(name, commit, { position, grantEpoch, sequence, blockage, kafka }),
      ...overtaken.map((each) => pendingRecord(name, each, undefined)),
    ];
  });
}

/** A pending offset keeps a place, so that a transaction's end is never refused. */
export function checkRoomForOffsets(
  { name, offsets, pending }: Offsets,
  commits: readonly PartitionId[],
): void {
  const added = commits.filter((at) => !offsets.get(at) && !pending.has(at));
  if (added.length === 0) return;
  const reserved = [...pending.partitions()].filter((at) => !offsets.get(at));
  checkCount(name, 'partitions', offsets.size + reserved.length + added.length);
}

/** Stores those that no commit has passed. */
export function keepBlockages({ name, offsets }: Offsets, blockages: readonly Blockage[]): GroupRecord[] {
  return blockages.flatMap((blockage) => {
    const stored = offsets.get(blockage) ?? StoredOffset.create();
    return isPassed(blockage, stored) ? [] : offsetRecord(name, blockage, { ...stored, blockage });
  });
}

export function isPassed(blockage: Blockage, stored: Pick<StoredOffset, 'position'> | undefined): boolean {
  return stored?.position !== undefined && stored.position.offset > blockage.offset;
}

/** One record for each committed or pending offset of these topics. */
export function dropOffsets(group: Offsets, ofTopic: (topicId: string) => boolean): GroupRecord[] {
  const { offsets, pending } = group;
  const partitions = [...offsets.keys(), ...[...pending.partitions()].filter((at) => !offsets.get(at))];
  return partitions.filter(({ topicId }) => ofTopic(topicId)).flatMap((at) => dropOffsetsAt(group, at));
}

export function dropOffsetsAt({ name, offsets, pending }: Offsets, at: PartitionId): GroupRecord[] {
  const records = pending.at(at).map((each) => pendingRecord(name, each, undefined));
  return offsets.get(at) ? [offsetRecord(name, at, undefined), ...records] : records;
}

export function offsetRecord(group: string, at: PartitionId, value: StoredOffset | undefined): GroupRecord {
  return put('offset', { group, id: at.topicId, partition: at.partition }, value);
}

export function pendingRecord(
  group: string,
  { topicId, partition, producerId }: PartitionId & { readonly producerId: number },
  value: StoredPendingOffset | undefined,
): GroupRecord {
  return put('pendingOffset', { group, id: topicId, partition, producerId }, value);
}
