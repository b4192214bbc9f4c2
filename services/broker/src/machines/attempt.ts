import { TailraceError } from '@tailrace/errors';
import type { Logger } from 'pino';

/** Makes a change that no request waits for, and logs a refusal that will not pass. False if it should be tried again. */
export function attempt(logger: Logger, about: object, write: () => void): boolean {
  try {
    write();
    return true;
  } catch (error) {
    if (!(error instanceof TailraceError)) throw error;
    if (!error.retriable) logger.error(about, error.message);
    return false;
  }
}
