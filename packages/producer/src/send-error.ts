import { messageOf, TailraceError } from '@tailrace/errors';

/** Where a record was written. */
export interface Receipt {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
}

export class OffsetConflict extends TailraceError {
  readonly endOffset: number;

  constructor(partition: string, expectedOffset: number, endOffset: number) {
    super(
      'OFFSET_CONFLICT',
      `${partition} ends at offset ${endOffset}, not at the expected ${expectedOffset}.`,
    );
    this.endOffset = endOffset;
  }
}

/** A record was not delivered. Records that failed together share one error. */
export class SendError extends TailraceError {
  /** False means that it is certainly not in the log, so sending it again cannot make a duplicate. */
  readonly mayHaveBeenWritten: boolean;
  /** With `OFFSET_CONFLICT`: the partition's committed end, which is the offset to expect next. */
  declare readonly endOffset?: number;

  constructor(cause: TailraceError, mayHaveBeenWritten: boolean, message?: string) {
    const fate = mayHaveBeenWritten ? 'may have been written' : 'was not written';
    super(cause.code, message ?? `The record ${fate}. ${cause.message}`, { cause });
    this.mayHaveBeenWritten = mayHaveBeenWritten;
    if ('endOffset' in cause && typeof cause.endOffset === 'number') this.endOffset = cause.endOffset;
  }
}

/**
 * Some records of a `sendMany` were not delivered. The code is that of the first, and `mayHaveBeenWritten` is false
 * only when none of the call's records can be in the log.
 */
export class SendManyError extends SendError {
  /** One for each record, in order. */
  declare readonly outcomes: readonly (Receipt | SendError)[];

  constructor(first: SendError, outcomes: readonly (Receipt | SendError)[]) {
    const failures = outcomes.filter((outcome) => outcome instanceof SendError);
    super(
      first,
      failures.length < outcomes.length || failures.some((failure) => failure.mayHaveBeenWritten),
      `${failures.length} of ${outcomes.length} records were not delivered, first the one at index ` +
        `${outcomes.indexOf(first)}. ${first.message}`,
    );
    // Not enumerable, so that logging the error does not print every record.
    Object.defineProperty(this, 'outcomes', { value: outcomes });
  }
}

/** For what the application's own getters or partitioner throw. */
export function asTailraceError(cause: unknown): TailraceError {
  if (cause instanceof TailraceError) return cause;
  return new TailraceError('INVALID_ARGUMENT', `Reading or partitioning it failed: ${messageOf(cause)}`, {
    cause,
  });
}
