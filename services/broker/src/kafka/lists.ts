import { inTurns } from '../core/in-turns.js';
import type { RequestContext } from './handler.js';

/** Answers the items of each turn side by side. It gives up with the connection. */
export async function answerInTurns<Item, Reply>(
  { core, signal }: RequestContext,
  items: readonly Item[],
  answer: (item: Item) => Reply | Promise<Reply>,
): Promise<Reply[]> {
  const replies: Reply[] = [];
  for await (const part of inTurns(core.clock, items, signal))
    replies.push(...(await Promise.all(part.map(answer))));
  return replies;
}

/** The last item for each key. */
export function onePerKey<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}
