import { TailraceError } from '@tailrace/errors';
import { withSignals } from '@tailrace/platform';
import type { Context } from 'hono';
import type { SessionEnv } from './session.js';

/** For long work, whose signal aborts when the browser goes away or the session ends. */
export async function whileWanted<T>(
  c: Context<SessionEnv>,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { signal } = c.req.raw;
  try {
    return await withSignals([signal, c.var.session.ended], work);
  } catch (error) {
    throw signal.aborted ? new TailraceError('CLOSED', 'The browser has gone away.') : error;
  }
}
