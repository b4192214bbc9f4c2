import { Hono } from 'hono';
import type { ConsoleOptions } from './options.js';
import { brokers } from './routes/brokers.js';
import { cluster } from './routes/cluster.js';
import { deadLetters } from './routes/dead-letters.js';
import { groups } from './routes/groups.js';
import { loginRoutes, requireSession } from './routes/login.js';
import { moves } from './routes/moves.js';
import { records } from './routes/records.js';
import { throughput } from './routes/throughput.js';
import { topics } from './routes/topics.js';
import type { Sessions } from './sessions.js';

export function createApi(sessions: Sessions, options: ConsoleOptions) {
  return new Hono()
    .route('/login', loginRoutes(sessions, options))
    .use(requireSession(sessions, options))
    .route('/cluster', cluster)
    .route('/throughput', throughput)
    .route('/brokers', brokers)
    .route('/topics', topics)
    .route('/records', records)
    .route('/groups', groups)
    .route('/dead-letters', deadLetters)
    .route('/moves', moves);
}

/** The pages' calls are typed from this. */
export type Api = ReturnType<typeof createApi>;
