import type { Grant } from '@tailrace/rpc';
import { type Cursor, UNPLACED } from '../assigned-topic.js';

/** One spell of holding a partition. */
export class Tenure {
  readonly grant: Grant;
  readonly cursor: Cursor;
  /** The group's commit, counting one that is on its way. */
  committedOffset: number | undefined;
  /** Where the group would start a successor, so that committing it would add nothing. */
  resumeOffset: number;
  /** No record below this is owed any work: it is the latest commit, or the target of a later seek. */
  floorOffset: number;

  constructor(grant: Grant, cursor: Cursor) {
    this.grant = grant;
    this.cursor = cursor;
    this.committedOffset = grant.committed?.offset;
    this.resumeOffset = this.committedOffset ?? UNPLACED;
    this.floorOffset = this.resumeOffset;
    if (grant.committed) cursor.moveTo(grant.committed);
    else if (grant.addedLater) cursor.from = 'earliest';
  }

  /** Whether the consumer is somewhere that the group does not know of. */
  get isAhead(): boolean {
    return this.cursor.offset !== UNPLACED && this.cursor.offset !== this.resumeOffset;
  }

  startAt(offset: number): void {
    this.resumeOffset = offset;
    this.floorOffset = offset;
  }
}

export function partitionKey({ topicId, partition }: Pick<Grant, 'topicId' | 'partition'>): string {
  return `${topicId}/${partition}`;
}

export function spellKey(grant: Grant): string {
  return `${partitionKey(grant)}@${grant.epoch}`;
}
