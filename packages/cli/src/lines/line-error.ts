import { messageOf, TailraceError } from '@tailrace/errors';

/** Why a line of input, counted from 1, did not become a record. */
export class LineError extends TailraceError {
  constructor(
    readonly line: number,
    cause: unknown,
  ) {
    super(cause instanceof TailraceError ? cause.code : 'INVALID_ARGUMENT', messageOf(cause), { cause });
  }
}
