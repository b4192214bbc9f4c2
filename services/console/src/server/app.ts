import type { RequestListener } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Platform } from '@tailrace/platform';
import { Hono } from 'hono';
import { createApi } from './api.js';
import { failureOf, limitBody } from './failures.js';
import { checkHost, checkOrigin, securityHeaders } from './guards.js';
import type { ConsoleOptions } from './options.js';
import { readPages } from './pages.js';
import { Sessions } from './sessions.js';

/** Room for a test record of the default largest size, in base64. */
const MAX_BODY_BYTES = 2 * 2 ** 20;

export interface App {
  readonly listener: RequestListener;
  close(): void;
}

export async function createApp(
  options: ConsoleOptions,
  platform: Pick<Platform, 'clock' | 'random'>,
): Promise<App> {
  const { host, allowedHosts = [], logger } = options;
  const pages = await readPages();
  const sessions = new Sessions(options, platform);
  const app = new Hono()
    .use(securityHeaders, checkHost([host, ...allowedHosts]))
    .use('/api/*', checkOrigin, limitBody(MAX_BODY_BYTES))
    .route('/api', createApi(sessions, options))
    .all('/api/*', (c) => c.json({ code: 'INVALID_ARGUMENT', message: 'The console has no such call.' }, 404))
    .route('/', pages)
    .onError((error, c) => {
      const { status, failure } = failureOf(error);
      if (status === 500) logger.error({ err: error }, 'A request to the console failed.');
      return c.json(failure, status);
    });
  return {
    // The process may hold a whole cluster.
    listener: getRequestListener(app.fetch, { overrideGlobalObjects: false }),
    close: () => sessions.close(),
  };
}
