import { Hono } from 'hono';
import type { ConsoleOptions } from './options.js';
import { cluster } from './routes/cluster.js';
import { loginRoutes, requireSession } from './routes/login.js';
import type { Sessions } from './sessions.js';

export function createApi(sessions: Sessions, options: ConsoleOptions) {
  return new Hono()
    .route('/login', loginRoutes(sessions, options))
    .use(requireSession(sessions, options))
    .route('/cluster', cluster);
}

/** The pages' calls are typed from this. */
export type Api = ReturnType<typeof createApi>;
