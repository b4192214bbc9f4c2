import { KafkaError, type ResponseInput, ZERO_UUID } from '@tailrace/kafka-protocol';
import type { Leader } from '../../core/leader.js';
import type { StreamRun } from '../../core/log-stream.js';
import type { Handler } from '../handler.js';
import { onePerKey } from '../lists.js';
import type { DataContext } from './context.js';
import { FetchRead } from './fetch-read.js';
import { untilDue } from './fetch-wait.js';
import { readsCommitted } from './isolation.js';
import { LeaderHints } from './leaders.js';
import type { PartitionFetch } from './partition-fetch.js';

type PartitionResponse = ResponseInput<'Fetch'>['responses'][number]['partitions'][number];

const FIRST_HINT_VERSION = 16;

export const fetch: Handler<'Fetch', DataContext> = {
  versions: [4, 18],
  async handle(request, context) {
    const { core, guard, listener, version, fetchSession: session } = context;
    const errorCode = session.update(request, version);
    if (errorCode !== KafkaError.NONE) return { errorCode, responses: [] };

    const all: PartitionFetch[] = [];
    for (const { partitions } of session.topics.values())
      for (const partition of partitions.values()) all.push(partition);
    const committedOnly = readsCommitted(request);
    for (const partition of all) partition.committedOnly = committedOnly;
    const accessVersion = core.access.version;
    await untilDue(all, request, context);
    await new FetchRead(request.maxBytes, context).fill(all);
    if (core.access.version !== accessVersion) for (const partition of all) partition.recheck(guard);

    const hints = version >= FIRST_HINT_VERSION ? new LeaderHints(core, listener) : undefined;
    const responses = [];
    for (const { ref, partitions: fetched } of session.topics.values()) {
      const partitions: PartitionResponse[] = [];
      for (const partition of fetched.values()) {
        if (partition.takeNews() || !session.isIncremental) partitions.push(responseFor(partition, hints));
        partition.runs = undefined;
      }
      if (partitions.length > 0)
        responses.push({ topic: ref.name, topicId: ref.id ?? ZERO_UUID, partitions });
    }
    return { sessionId: session.id, responses, nodeEndpoints: hints?.nodeEndpoints ?? [] };
  },
};

function responseFor(partition: PartitionFetch, hints: LeaderHints | undefined): PartitionResponse {
  const { topic, failure, divergence, committedOnly, runs } = partition;
  const partitionIndex = partition.wanted.partition;
  if (failure) {
    const hint = hints?.after(failure, topic, partitionIndex);
    return { partitionIndex, errorCode: failure.errorCode, highWatermark: -1, ...hint };
  }
  const leader = partition.leader as Leader;
  return {
    partitionIndex,
    highWatermark: leader.highWatermark.offset,
    lastStableOffset: leader.readableEnd(true),
    logStartOffset: leader.log.startOffset,
    abortedTransactions: committedOnly ? abortedIn(runs) : null,
    records: runs?.map(({ part }) => part) ?? [],
    ...(divergence && { divergingEpoch: divergence }),
  };
}

/** A transaction can overlap several runs, and no two begin at one offset. */
function abortedIn(runs: readonly StreamRun[] = []) {
  return onePerKey(
    runs.flatMap(({ aborted }) => aborted),
    ({ firstOffset }) => String(firstOffset),
  );
}
