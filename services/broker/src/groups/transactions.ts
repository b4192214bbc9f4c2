import { isSerialAfter, type Marker, NO_SERIAL } from '@tailrace/records';
import { checkCount } from './limits.js';
import {
  checkRoomForOffsets,
  isLate,
  type NewOffset,
  type Offsets,
  offsetRecord,
  pendingRecord,
  type Store,
  shareSpell,
} from './offsets.js';
import { metadataBytesOf, type PendingOffset } from './pending-offsets.js';
import type { GroupRecord } from './records.js';

/** Keeps commits pending until the marker with this serial arrives. */
export function pendingStore(producerId: number, serial: number): Store {
  return (group, commits) => {
    const { name, pending } = group;
    const fresh = commits.filter((commit) => !movesBack(commit, pending.get(commit, producerId), serial));
    checkRoomForPending(group, producerId, fresh);
    return fresh.map(({ position, grantEpoch, sequence, kafka, ...at }) => {
      const rank = 1 + pending.at(at).reduce((highest, each) => Math.max(highest, each.rank), 0);
      return pendingRecord(
        name,
        { ...at, producerId },
        { serial, rank, position, grantEpoch, sequence, kafka },
      );
    });
  };
}

/** Within one transaction, sequences order even the commits that name no member. Kafka's clients send none. */
function movesBack(commit: NewOffset, before: PendingOffset | undefined, serial: number): boolean {
  return (
    before?.serial === serial && before.grantEpoch === commit.grantEpoch && before.sequence > commit.sequence
  );
}

/** What is pending from before the marker's transaction has lost its own marker, and is dropped. */
export function endTransaction(group: Offsets, { producerId, serial, commit }: Marker): GroupRecord[] {
  return group.pending.of(producerId).flatMap((offset) => {
    if (serial !== NO_SERIAL && isSerialAfter(offset.serial, serial)) return [];
    const takesEffect = commit && offset.serial === serial && !isLate(offset, group.offsets.get(offset));
    return [...(takesEffect ? promote(group, offset) : []), pendingRecord(group.name, offset, undefined)];
  });
}

function promote({ name, pending }: Offsets, offset: PendingOffset): GroupRecord[] {
  const { position, grantEpoch, sequence, kafka } = offset;
  const overtaken = pending
    .at(offset)
    .filter((other) => (shareSpell(other, offset) ? other.sequence < sequence : other.rank < offset.rank));
  return [
    // A blockage only informs, and to carry it over could make this change too large for a batch.
    offsetRecord(name, offset, { position, grantEpoch, sequence, kafka, blockage: undefined }),
    ...overtaken.map((other) => pendingRecord(name, other, undefined)),
  ];
}

function checkRoomForPending(group: Offsets, producerId: number, commits: readonly NewOffset[]): void {
  const { name, pending } = group;
  let { size, metadataBytes } = pending;
  for (const commit of commits) {
    const before = pending.get(commit, producerId);
    if (!before) size++;
    metadataBytes += metadataBytesOf(commit) - metadataBytesOf(before);
  }
  checkCount(name, 'offsets in open transactions', size);
  checkCount(name, 'bytes of metadata in open transactions', metadataBytes);
  checkRoomForOffsets(group, commits);
}
