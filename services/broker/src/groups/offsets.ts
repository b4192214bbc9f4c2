import { TailraceError, toWireError } from '@tailrace/errors';
import {
  type Blockage,
  type GroupCommitRequest,
  type GroupCommitResponse,
  type PartitionCommit,
  StoredOffset,
} from '@tailrace/rpc';
import type { Decision } from '../machines/state-log.js';
import { checkCount } from './limits.js';
import { type PartitionId, PartitionMap } from './partition-map.js';
import { type GroupRecord, put } from './records.js';
import type { Group } from './state.js';

type Offsets = Pick<Group, 'name' | 'offsets'>;

/** Why the committer may not commit to this partition, if it may not. It is all that offsets know of membership. */
export type Fence = (commit: PartitionCommit) => TailraceError | undefined;

export type NewOffset = PartitionId & Omit<StoredOffset, 'blockage'>;

export function commitOffsets(
  group: Offsets,
  { sequence, memberId, partitions }: GroupCommitRequest,
  fence: Fence,
): Decision<GroupRecord, GroupCommitResponse> {
  checkCount(group.name, 'partitions', partitions.length);
  const accepted: NewOffset[] = [];
  const results = partitions.map((commit) => {
    const { topicId, partition, position } = commit;
    if (!position || position.offset < 0)
      throw new TailraceError(
        'INVALID_ARGUMENT',
        'A commit needs an offset of 0 or more for each partition.',
      );
    const refusal = fence(commit);
    if (refusal) return { failure: toWireError(refusal) };

    const stored = group.offsets.get(commit);
    const grantEpoch = memberId ? commit.grantEpoch : 0;
    const isLate = memberId && stored?.grantEpoch === grantEpoch && stored.sequence >= sequence;
    if (!isLate) accepted.push({ topicId, partition, position, grantEpoch, sequence, kafka: undefined });
    return { failure: undefined };
  });
  return { records: storeOffsets(group, accepted), reply: { partitions: results } };
}

export function storeOffsets({ name, offsets }: Offsets, commits: readonly NewOffset[]): GroupRecord[] {
  const added = PartitionMap.of(commits.filter((at) => !offsets.get(at)));
  if (added.size > 0) checkCount(name, 'partitions', offsets.size + added.size);
  return commits.map((commit) => {
    const { position, grantEpoch, sequence, kafka } = commit;
    const before = offsets.get(commit)?.blockage;
    const blockage = before && !isPassed(before, commit) ? before : undefined;
    return offsetRecord(name, commit, { position, grantEpoch, sequence, blockage, kafka });
  });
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

export function dropOffsets(
  { name, offsets }: Offsets,
  ofTopic: (topicId: string) => boolean,
): GroupRecord[] {
  return [...offsets.keys()]
    .filter(({ topicId }) => ofTopic(topicId))
    .map((at) => offsetRecord(name, at, undefined));
}

export function offsetRecord(group: string, at: PartitionId, value: StoredOffset | undefined): GroupRecord {
  return put('offset', { group, id: at.topicId, partition: at.partition }, value);
}
