import { constants } from 'node:os';
import { messageOf, TailraceError } from '@tailrace/errors';
import { OutputClosed } from './terminal/output.js';

export const ExitCode = { failure: 1, usage: 2 } as const;

/** The clients' errors name their options. */
const FLAGS_OF_OPTIONS = {
  'tls option': 'For tls, the flags are --tls-ca or --tls, and --tls-cert with --tls-key.',
  'auth option': 'For auth, the flags are --user and --password-file.',
};

/** Flags or variables that cannot be used as they are. */
export class UsageError extends TailraceError {
  constructor(message: string) {
    super('INVALID_ARGUMENT', message);
  }
}

/** A signal stopped a command before its work was done. */
export class Interrupted extends Error {
  constructor(readonly signal: NodeJS.Signals) {
    super(`Stopped by ${signal}.`);
  }
}

/** What to tell the user about the error that ended a command. Only a bug gets a stack trace. */
export function explain(error: unknown): { message?: string; exitCode: number } {
  if (error instanceof OutputClosed) return { exitCode: 0 };
  if (error instanceof Interrupted) return { exitCode: exitCodeOf(error) };
  const expected = error instanceof TailraceError || (error instanceof Error && 'syscall' in error);
  const message = (!expected && error instanceof Error && error.stack) || messageOf(error);
  const hints = Object.entries(FLAGS_OF_OPTIONS).flatMap(([option, hint]) =>
    message.includes(option) ? hint : [],
  );
  return { message: [message, ...hints].join('\n'), exitCode: exitCodeOf(error) };
}

function exitCodeOf(error: unknown): number {
  if (error instanceof UsageError) return ExitCode.usage;
  if (error instanceof Interrupted) return 128 + constants.signals[error.signal];
  return error instanceof Error && error.cause ? exitCodeOf(error.cause) : ExitCode.failure;
}
