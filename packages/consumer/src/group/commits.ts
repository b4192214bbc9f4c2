import { checkValue, is } from '@tailrace/connection';
import type { Position } from '@tailrace/rpc';
import { type Cursor, UNPLACED } from '../assigned-topic.js';
import type { Assignment } from '../assignment.js';
import { type PartitionOffset, PartitionRevokedError } from '../errors.js';
import type { Commits } from './committer.js';
import type { Member } from './member.js';
import type { Tenure } from './tenure.js';

/** A record, which stands for the offset after it, or a position: the offset of the next record to handle. */
export type Committable = PartitionOffset | (PartitionOffset & { readonly value: unknown });

/** The highest for each partition. A record never takes a commit back, but a position may. */
export function commitsOf(
  items: readonly Committable[],
  assignment: Assignment,
  member: Member | undefined,
): Commits {
  const offsets = new Map<Tenure, number>();
  let tenure: Tenure | undefined;
  for (const item of items) {
    checkValue('What is committed', item, COMMITTABLE_RULE);
    if (tenure?.cursor.partition !== item.partition || tenure.cursor.topic !== item.topic) {
      const cursor = assignment.topicOf(item).find(item.partition);
      tenure = cursor && member?.tenures.get(cursor);
    }
    if (!tenure) throw new PartitionRevokedError(item);
    const offset = 'value' in item ? Math.max(item.offset + 1, tenure.floorOffset) : item.offset;
    offsets.set(tenure, Math.max(offset, offsets.get(tenure) ?? 0));
  }
  return new Map(Array.from(offsets, ([held, offset]) => [held, held.cursor.positionAt(offset)]));
}

/** For every partition that has moved, or has a commit that may still be on its way. */
export function commitsUpTo(offsetOf: (cursor: Cursor) => number, member: Member | undefined): Commits {
  const commits = new Map<Tenure, Position>();
  for (const [cursor, tenure] of member?.tenures ?? []) {
    const offset = Math.max(offsetOf(cursor), tenure.floorOffset);
    const isNews =
      offset !== tenure.resumeOffset || tenure.committedOffset !== tenure.grant.committed?.offset;
    if (offset !== UNPLACED && isNews) commits.set(tenure, cursor.positionAt(offset));
  }
  return commits;
}

const naturalNumber = is.integer(0);

const COMMITTABLE_RULE = {
  expected: 'a record or { topic, partition, offset }, or an array of those',
  accepts: (item: unknown) =>
    naturalNumber.accepts(Object(item).partition) && naturalNumber.accepts(Object(item).offset),
};
