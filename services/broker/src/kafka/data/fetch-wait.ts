import type { RequestOf } from '@tailrace/kafka-protocol';
import { deferred } from '@tailrace/platform';
import type { Leader } from '../../core/leader.js';
import type { RequestContext } from '../handler.js';
import type { PartitionFetch } from './partition-fetch.js';

/** A socket with requests waiting behind a fetch is not read, so a client that has gone is noticed only after this. */
const MAX_WAIT_MS = 5 * 60_000;

/**
 * Resolves when a fetch is due: it has its minimum, a partition has failed, or its time is up. Partitions with records
 * are then open. While it waits, it looks only at those whose high watermark moves.
 */
export async function untilDue(
  partitions: readonly PartitionFetch[],
  { minBytes, maxWaitMs }: RequestOf<'Fetch'>,
  context: RequestContext,
): Promise<void> {
  const { core, guard, signal } = context;
  const counted = new Map<PartitionFetch, number>();
  let readableBytes = 0;
  let isDue = maxWaitMs <= 0 || partitions.length === 0;
  const review = async (changed: readonly PartitionFetch[]) => {
    for (const partition of changed) partition.review(context);
    const readable = changed.filter((partition) => partition.hasRecords);
    await Promise.all(readable.map((partition) => partition.open()));
    for (const partition of readable) {
      readableBytes += partition.readableBytes - (counted.get(partition) ?? 0);
      counted.set(partition, partition.readableBytes);
    }
    isDue ||= readableBytes >= minBytes || signal.aborted || changed.some((partition) => partition.isUrgent);
  };
  const accessVersion = core.access.version;
  await review(partitions);
  if (isDue) return;

  const changed = new Set<PartitionFetch>();
  let woken = deferred();
  const watches = partitions.map((partition) => {
    const leader = partition.leader as Leader;
    const watcher = () => {
      changed.add(partition);
      woken.resolve();
    };
    leader.watch(watcher);
    // It may have moved while others were being opened.
    if (
      leader.resignation ||
      (partition.hasRecords && !partition.bookmark) ||
      partition.readableBytes !== (counted.get(partition) ?? 0)
    )
      watcher();
    return { leader, watcher };
  });
  const giveUp = () => {
    isDue = true;
    woken.resolve();
  };
  const recheck = () => {
    for (const partition of partitions) partition.recheck(guard);
    if (partitions.some((partition) => partition.isUrgent)) giveUp();
  };
  const stopWatchingRights = guard.watch(recheck);
  if (core.access.version !== accessVersion) recheck();
  const timer = core.clock.after(Math.min(maxWaitMs, MAX_WAIT_MS), giveUp);
  signal.addEventListener('abort', giveUp);
  if (signal.aborted) giveUp();
  while (!isDue) {
    await woken.promise;
    woken = deferred();
    const due = [...changed];
    changed.clear();
    await review(due);
  }
  timer.cancel();
  stopWatchingRights();
  signal.removeEventListener('abort', giveUp);
  for (const { leader, watcher } of watches) leader.unwatch(watcher);
}
