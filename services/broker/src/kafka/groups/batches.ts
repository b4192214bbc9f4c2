import { TailraceError } from '@tailrace/errors';
import type { RequestContext } from '../handler.js';
import { answerInTurns, onePerKey } from '../lists.js';

const MAX_GROUPS_PER_REQUEST = 100_000;

/** Answers for each group once, however often it is named, so that a short request cannot ask for a huge reply. */
export function forEachGroup<Asked, Reply>(
  context: RequestContext,
  asked: readonly Asked[],
  nameOf: (each: Asked) => string,
  answer: (each: Asked) => Promise<Reply>,
): Promise<Reply[]> {
  if (asked.length > MAX_GROUPS_PER_REQUEST)
    throw new TailraceError('INVALID_ARGUMENT', `A request names at most ${MAX_GROUPS_PER_REQUEST} groups.`);
  return answerInTurns(context, onePerKey(asked, nameOf), answer);
}
