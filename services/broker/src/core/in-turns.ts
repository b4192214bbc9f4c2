import { type Clock, sleep } from '@tailrace/platform';

const ITEMS_PER_TURN = 1000;

/** A long list a part at a time, so that others have the shard in between. Between parts, it fails with the signal. */
export async function* inTurns<Item>(
  clock: Clock,
  items: readonly Item[],
  signal: AbortSignal,
): AsyncGenerator<Item[]> {
  for (let start = 0; start < items.length; start += ITEMS_PER_TURN) {
    if (start > 0) await sleep(clock, 0, signal);
    yield items.slice(start, start + ITEMS_PER_TURN);
  }
}
