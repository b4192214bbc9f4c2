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
