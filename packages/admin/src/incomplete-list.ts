import { TailraceError } from '@tailrace/errors';
import type { Failure } from '@tailrace/rpc';

/** Some broker gave no answer. `found` holds what the others gave. */
export class IncompleteListError<Item = unknown> extends TailraceError {
  constructor(
    readonly found: readonly Item[],
    message: string,
  ) {
    super('UNAVAILABLE', message);
  }
}

/** `consequence` starts the error's message. */
export function completeList<Item>(found: Item[], failures: readonly Failure[], consequence: string): Item[] {
  if (failures.length === 0) return found;
  throw new IncompleteListError(found, [consequence, ...failures.map(({ message }) => message)].join(' '));
}

/** As much of a list as could be had, with the error that says why the rest could not. */
export async function partialList<Item>(
  list: Promise<Item[]>,
): Promise<{ found: readonly Item[]; error?: Error }> {
  try {
    return { found: await list };
  } catch (error) {
    if (error instanceof IncompleteListError) return { found: error.found, error };
    throw error;
  }
}
