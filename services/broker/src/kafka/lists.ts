import { sleep } from '@tailrace/platform';
import type { RequestContext } from './handler.js';

const ITEMS_PER_TURN = 1000;

/** Answers a long list a part at a time, so that others have the shard in between. It gives up with the connection. */
export async function answerInTurns<Item, Reply>(
  { core, signal }: RequestContext,
  items: readonly Item[],
  answer: (item: Item) => Reply | Promise<Reply>,
): Promise<Reply[]> {
  const replies: Reply[] = [];
  for (let start = 0; start < items.length; start += ITEMS_PER_TURN) {
    if (start > 0) await sleep(core.clock, 0, signal);
    replies.push(...(await Promise.all(items.slice(start, start + ITEMS_PER_TURN).map(answer))));
  }
  return replies;
}

/** The last item for each key. */
export function onePerKey<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}
