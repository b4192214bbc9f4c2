import { getConnInfo } from '@hono/node-server/conninfo';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { z } from 'zod';
import { limitBody, valid } from '../failures.js';
import { isRead } from '../guards.js';
import type { ConsoleOptions } from '../options.js';
import { type SessionEnv, sessionEnded } from '../session.js';
import type { Sessions } from '../sessions.js';

/** Anybody can send one, so it gets no more room than the longest credentials take in escapes. */
const MAX_LOGIN_BYTES = 8 * 1024;

const credentials = z.object({ user: z.string().min(1).max(128), password: z.string().min(1).max(1024) });

export function loginRoutes(sessions: Sessions, options: ConsoleOptions) {
  const { authenticates, https, logger } = options;
  const attributes = { httpOnly: true, sameSite: 'Strict', secure: https !== undefined, path: '/' } as const;
  return new Hono()
    .get('/', (c) => c.json({ authenticates, user: sessions.find(tokenOf(c, options))?.user ?? null }))
    .post('/', limitBody(MAX_LOGIN_BYTES), valid('json', credentials), async (c) => {
      const { user, password } = c.req.valid('json');
      const from = getConnInfo(c).remote.address;
      // Brokers log refusals, at a bounded rate.
      const token = await sessions.logIn(user, password).catch(inPlainWords);
      logger.info({ user, from }, 'logged in to the console');
      sessions.end(tokenOf(c, options));
      setCookie(c, cookieName(c, options), token, attributes);
      return c.json({ user });
    })
    .delete('/', (c) => {
      sessions.end(tokenOf(c, options));
      deleteCookie(c, cookieName(c, options), attributes);
      return c.json({});
    });
}

export function requireSession(sessions: Sessions, options: ConsoleOptions): MiddlewareHandler<SessionEnv> {
  return async (c, next) => {
    const token = tokenOf(c, options);
    const session = sessions.find(token);
    if (!session) throw sessionEnded();
    c.set('session', session);
    await next();
    if (!isRead(c.req.method) && !c.var.changesNothing) session.recent.clear();
    // The user has been removed, or has another password now.
    if (hasCode(c.error, 'AUTHENTICATION_FAILED')) sessions.end(token);
  };
}

/** The client's message goes on to advise a programmer. */
function inPlainWords(error: unknown): never {
  const refusal = 'The user or the password is wrong.';
  throw messageOf(error).includes(refusal) ? new TailraceError('AUTHENTICATION_FAILED', refusal) : error;
}

function tokenOf(c: Context, options: ConsoleOptions): string {
  return getCookie(c, cookieName(c, options)) ?? '';
}

/** Browsers share cookies among a host's ports, where each may be another cluster's console. */
function cookieName(c: Context, { https }: ConsoleOptions): string {
  return `${https ? '__Host-' : ''}tailrace-session-${new URL(c.req.url).port}`;
}
