import { fromWireError, TailraceError, toWireError } from '@tailrace/errors';
import { DataCalls, OffsetsAnswer, type OffsetsQuery, type Partition } from '@tailrace/rpc';
import type { Exchange, LeaderQueries } from './leader-queries.js';

export interface LeaderOffsets extends OffsetsAnswer {
  /** As it was when its leader was asked. */
  readonly partition: Partition;
}

/** The offsets of each partition, in order, or a failure where its leader gave none. */
export async function askOffsets(
  leaders: LeaderQueries,
  partitions: readonly Partition[],
  signal: AbortSignal,
  lookUpOf?: (
    partition: Partition,
  ) => Pick<OffsetsQuery, 'timestamp' | 'timeFromOffset' | 'withTimestampBound'>,
): Promise<LeaderOffsets[]> {
  const exchange: Exchange<OffsetsAnswer> = async (connection, some) => {
    const queries = some.map((each) => {
      const { topicId, partition, leaderEpoch } = each;
      return { topicId, partition, leaderEpoch, ...lookUpOf?.(each) };
    });
    const reply = await connection.call(DataCalls.offsets, { partitions: queries });
    return reply.partitions.map((answer) => (answer.failure ? fromWireError(answer.failure) : answer));
  };
  return (await leaders.ask(partitions, exchange, signal)).map(({ partition, answer }) => {
    if (answer instanceof TailraceError)
      return { ...OffsetsAnswer.create({ failure: toWireError(answer) }), partition };
    // A leader applies a deletion a moment after it hears of it.
    const startOffset = Math.max(answer.startOffset, Math.min(partition.deletedBelow, answer.endOffset));
    return { ...answer, startOffset, partition };
  });
}
