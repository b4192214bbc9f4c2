import { KafkaError, type RequestOf } from '@tailrace/kafka-protocol';
import type { Leader } from '../../core/leader.js';
import { newestRecord, recordAtTime, type TimedOffset } from '../../core/record-time.js';
import { isFailure, kafkaFailure } from '../errors.js';
import type { Handler, RequestContext } from '../handler.js';
import { readsCommitted } from './isolation.js';
import { findLeader, NO_EPOCH } from './leaders.js';

type Query = RequestOf<'ListOffsets'>['topics'][number]['partitions'][number];
type Found = Partial<TimedOffset> & { readonly leaderEpoch?: number };

type Find = (leader: Leader, committedOnly: boolean) => Found | Promise<Found>;

/** What the negative timestamps ask for, and the first version that has each. */
const SENTINELS = new Map<number, { since: number; find: Find }>([
  [-1, { since: 1, find: latest }],
  [-2, { since: 1, find: earliest }],
  [
    -3,
    {
      since: 7,
      find: async (leader, committedOnly) => ifReadable(leader, committedOnly, await newestRecord(leader)),
    },
  ],
  // The earliest offset on local disk, the latest in remote storage, and the earliest that waits to be sent there.
  [-4, { since: 8, find: earliest }],
  [-5, { since: 9, find: () => ({}) }],
  [-6, { since: 11, find: () => ({}) }],
]);

export const listOffsets: Handler<'ListOffsets'> = {
  versions: [1, 11],
  async handle(request, context) {
    const counts = new Map<string, Map<number, number>>();
    for (const { name, partitions } of request.topics) {
      const ofTopic = counts.get(name) ?? new Map<number, number>();
      counts.set(name, ofTopic);
      for (const { partitionIndex } of partitions)
        ofTopic.set(partitionIndex, (ofTopic.get(partitionIndex) ?? 0) + 1);
    }

    const topics = [];
    for (const { name, partitions: queries } of request.topics) {
      const partitions = [];
      for (const query of new Map(queries.map((each) => [each.partitionIndex, each])).values()) {
        const { partitionIndex } = query;
        const isRepeated = counts.get(name)?.get(partitionIndex) !== 1;
        const found = isRepeated
          ? { errorCode: KafkaError.INVALID_REQUEST }
          : await answer(name, query, readsCommitted(request), context);
        partitions.push({ partitionIndex, ...found });
      }
      topics.push({ name, partitions });
    }
    return { topics };
  },
};

async function answer(name: string, query: Query, committedOnly: boolean, context: RequestContext) {
  const { version } = context;
  const { partitionIndex, currentLeaderEpoch, timestamp } = query;
  const sentinel = SENTINELS.get(timestamp);
  if (timestamp < 0 && version < (sentinel?.since ?? Infinity))
    return { errorCode: KafkaError.UNSUPPORTED_VERSION };
  const leader = findLeader(context, 'describeTopic', { name }, partitionIndex, currentLeaderEpoch);
  if (isFailure(leader)) return leader;
  try {
    return sentinel
      ? await sentinel.find(leader, committedOnly)
      : ifReadable(leader, committedOnly, await recordAtTime(leader, timestamp));
  } catch (error) {
    return kafkaFailure(error, {
      UNAVAILABLE: version >= 5 ? 'OFFSET_NOT_AVAILABLE' : 'LEADER_NOT_AVAILABLE',
    });
  }
}

function latest(leader: Leader, committedOnly: boolean): Found {
  return { offset: committedOnly ? leader.stableOffset : leader.endOffset, leaderEpoch: leader.epoch };
}

function ifReadable(leader: Leader, committedOnly: boolean, found: TimedOffset | undefined): Found {
  return !found || (committedOnly && found.offset >= leader.stableOffset) ? {} : withEpoch(leader, found);
}

function earliest(leader: Leader): Found {
  return withEpoch(leader, { offset: leader.log.startOffset, timestamp: -1 });
}

function withEpoch({ epochs }: Leader, found: TimedOffset): Found {
  const leaderEpoch = epochs.findLast(({ startOffset }) => startOffset <= found.offset)?.epoch ?? NO_EPOCH;
  return { ...found, leaderEpoch };
}
