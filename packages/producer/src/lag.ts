import type { Connection } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { DataCalls, type OffsetsAnswer, type OffsetsQuery } from '@tailrace/rpc';

export interface LagQuery extends OffsetsQuery {
  /** The leader's. */
  readonly brokerId: number;
}

/**
 * The partitions whose leader has synced records that have not committed, which means that it waits for a follower
 * and not for its own disk. Undefined when the shard does not answer.
 */
export async function findLagging<Partition extends { readonly lagQuery: LagQuery }>(
  connection: Connection,
  partitions: ReadonlySet<Partition>,
): Promise<Set<Partition> | undefined> {
  const queries = Array.from(partitions, ({ lagQuery }) => lagQuery);
  try {
    const answers = (await connection.call(DataCalls.offsets, { partitions: queries })).partitions;
    return new Set([...partitions].filter((_, index) => isLagging(answers[index], queries[index]?.brokerId)));
  } catch (error) {
    if (!(error instanceof TailraceError)) throw error;
    return undefined;
  }
}

function isLagging(answer: OffsetsAnswer | undefined, leaderId: number | undefined): boolean {
  // A new leader gives no offsets until its followers have caught up.
  if (!answer || answer.failure) return true;
  return answer.replicas.some(
    ({ brokerId, endOffset }) => brokerId === leaderId && endOffset > answer.endOffset,
  );
}
