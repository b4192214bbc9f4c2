import { Hono } from 'hono';
import type { SessionEnv } from '../session.js';

export const cluster = new Hono<SessionEnv>().get('/', async (c) => {
  const { recent, reader } = c.var.session;
  return c.json(await recent.get('cluster', () => reader.describeCluster()));
});
