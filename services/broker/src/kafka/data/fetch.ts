import { KafkaError, type ResponseInput, ZERO_UUID } from '@tailrace/kafka-protocol';
import { sleep } from '@tailrace/platform';
import type { Leader } from '../../core/leader.js';
import type { StreamRun } from '../../core/log-stream.js';
import type { Handler } from '../handler.js';
import { onePerKey } from '../lists.js';
import { throttleTimeOf } from '../throttle-time.js';
import type { DataContext } from './context.js';
import { FetchRead } from './fetch-read.js';
import { untilDue } from './fetch-wait.js';
import { readsCommitted } from './isolation.js';
import { LeaderHints } from './leaders.js';
import type { PartitionFetch } from './partition-fetch.js';

type PartitionResponse = ResponseInput<'Fetch'>['responses'][number]['partitions'][number];

const FIRST_HINT_VERSION = 16;
/** Kafka's default for a broker's `fetch.max.bytes`. */
const MAX_RESPONSE_BYTES = 55 * 2 ** 20;
/** A fetch that is over its quota is held this long at most, and then answered with no records. */
const MAX_THROTTLE_MS = 500;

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
    context.link.seat.setStreamCount(all.length);
    await untilDue(all, request, context);
    await readWithinLimits(all, request.maxBytes, context);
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
    // The quota does not depend on this, and a client that was told to stay away longer would miss a change to it.
    const throttleTimeMs = Math.min(throttleTimeOf(context.link.quotaOut), MAX_THROTTLE_MS);
    return { throttleTimeMs, sessionId: session.id, responses, nodeEndpoints: hints?.nodeEndpoints ?? [] };
  },
};

/** Reads as much as the connection's quota and the shard's memory allow, which may be nothing. */
async function readWithinLimits(
  partitions: readonly PartitionFetch[],
  requestBytes: number,
  context: DataContext,
): Promise<void> {
  const { account, quotaOut } = context.link;
  if (quotaOut.waitMs > 0)
    await sleep(context.core.clock, Math.min(throttleTimeOf(quotaOut) + 1, MAX_THROTTLE_MS));
  if (quotaOut.waitMs > 0) return;
  let readyBytes = 0;
  let firstBatchBytes = 0;
  for (const { readableBytes, bookmark } of partitions) {
    readyBytes += readableBytes;
    firstBatchBytes = Math.max(firstBatchBytes, bookmark?.stream.nextBatchBoundBytes ?? 0);
  }
  const maxBytes = Math.max(0, Math.min(requestBytes, MAX_RESPONSE_BYTES, quotaOut.stepBytes));
  const room = await account.roomFor({ maxBytes, readyBytes, firstBatchBytes });
  if (!room) return;
  context.reserved = room.hold;
  await new FetchRead(room.maxBytes, context).fill(partitions);
  let sizeBytes = 0;
  for (const { runs } of partitions) if (runs) for (const run of runs) sizeBytes += run.sizeBytes;
  quotaOut.charge(sizeBytes);
}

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
