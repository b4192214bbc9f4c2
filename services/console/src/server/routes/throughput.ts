import { Hono } from 'hono';
import type { SessionEnv } from '../session.js';
import { Throughput } from '../throughput.js';

const BUSIEST_COUNT = 5;

export const throughput = new Hono<SessionEnv>()
  .get('/', async (c) => {
    const history = await c.var.session.part(Throughput).read();
    const busiest = history.topics
      .filter(({ perSecond }) => perSecond)
      .sort((a, b) => Number(b.perSecond) - Number(a.perSecond))
      .slice(0, BUSIEST_COUNT);
    return c.json({ timesMs: history.timesMs, total: history.total(), brokers: history.byBroker(), busiest });
  })
  .get('/topics', async (c) => c.json((await c.var.session.part(Throughput).read()).topics))
  .get('/topics/:name', async (c) => {
    const history = await c.var.session.part(Throughput).read();
    return c.json({ timesMs: history.timesMs, values: history.ofTopic(c.req.param('name')) });
  });
