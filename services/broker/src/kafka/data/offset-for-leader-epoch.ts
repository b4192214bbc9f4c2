import type { Leader } from '../../core/leader.js';
import { isFailure } from '../errors.js';
import type { Handler } from '../handler.js';
import { findLeader, NO_EPOCH } from './leaders.js';

export interface EpochEnd {
  readonly epoch: number;
  readonly endOffset: number;
}

export const offsetForLeaderEpoch: Handler<'OffsetForLeaderEpoch'> = {
  versions: [2, 4],
  handle: ({ topics }, context) => ({
    topics: topics.map(({ topic, partitions }) => ({
      topic,
      partitions: partitions.map(({ partition, currentLeaderEpoch, leaderEpoch }) => {
        const leader = findLeader(context, 'describeTopic', { name: topic }, partition, currentLeaderEpoch);
        if (isFailure(leader)) return { partition, errorCode: leader.errorCode };
        const end = endOfEpoch(leader, leaderEpoch);
        return end ? { partition, leaderEpoch: end.epoch, endOffset: end.endOffset } : { partition };
      }),
    })),
  }),
};

/** The log's latest epoch that is no later than this one, and where it ends. One before them all ends where they start. */
export function endOfEpoch(leader: Leader, epoch: number): EpochEnd | undefined {
  if (epoch === NO_EPOCH) return undefined;
  if (epoch === leader.epoch) return { epoch, endOffset: leader.log.end.offset };
  const { epochs } = leader;
  const next = epochs.findIndex((each) => each.epoch > epoch);
  const endOffset = epochs[next]?.startOffset;
  if (endOffset === undefined) return undefined;
  return { epoch: epochs[next - 1]?.epoch ?? epoch, endOffset: Math.max(endOffset, leader.log.startOffset) };
}
