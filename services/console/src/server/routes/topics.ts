import type { TopicSummary } from '@tailrace/admin';
import { hasCode } from '@tailrace/errors';
import { TOPIC_SETTINGS } from '@tailrace/rpc';
import { Hono } from 'hono';
import { z } from 'zod';
import { valid } from '../failures.js';
import { healthOf, type PartitionHealth } from '../partition-health.js';
import { Placements } from '../placements.js';
import type { Session, SessionEnv } from '../session.js';
import { describeCluster } from './cluster.js';

// Only the shapes. The Admin client knows the ranges and the settings.
const counts = { partitions: z.number().optional(), replicas: z.number().optional() };
const spec = z.strictObject({ name: z.string(), ...counts, config: z.record(z.string(), z.string()) });
const changes = z.strictObject({ ...counts, config: z.record(z.string(), z.string().nullable()).optional() });

const MEANINGS = Object.fromEntries(
  [...TOPIC_SETTINGS].map(([name, { meaning, reason }]) => [name, meaning ?? reason]),
);
const WORST_FIRST: readonly PartitionHealth[] = ['offline', 'under-replicated', 'moving', 'healthy'];

/** Gives each topic the health of its worst partition, or null if the user may not describe the cluster. */
async function healthReader(session: Session): Promise<(topic: TopicSummary) => PartitionHealth | null> {
  try {
    const { brokers } = await describeCluster(session);
    const placement = await session.part(Placements).read();
    const live = new Set<number | null>(brokers.filter(({ live }) => live).map(({ id }) => id));
    return ({ name, replicaCount }) => {
      const found = placement
        .get(name)
        ?.map((state) => (live.has(state.leader) ? healthOf(state, replicaCount) : 'offline'));
      return WORST_FIRST.find((health) => found?.includes(health)) ?? null;
    };
  } catch (error) {
    if (hasCode(error, 'NOT_AUTHORIZED')) return () => null;
    throw error;
  }
}

export const topics = new Hono<SessionEnv>()
  .get('/', async (c) => {
    const { session } = c.var;
    const [list, health] = await Promise.all([
      session.recent.get('topics', () => session.reader.listTopics()),
      healthReader(session),
    ]);
    return c.json(list.map((topic) => ({ ...topic, health: health(topic) })));
  })
  .post('/', valid('json', spec), async (c) =>
    c.json(await c.var.session.admin.createTopic(c.req.valid('json'))),
  )
  .get('/:name', async (c) => {
    const name = c.req.param('name');
    const { recent, reader } = c.var.session;
    const topic = await recent.get(`topic ${name}`, () => reader.describeTopic(name));
    const partitions = topic.partitions.map((each) => ({
      ...each,
      health: healthOf(each, topic.replicaCount),
    }));
    return c.json({ ...topic, partitions, meanings: MEANINGS });
  })
  .patch('/:name', valid('json', changes), async (c) =>
    c.json(await c.var.session.admin.alterTopic(c.req.param('name'), c.req.valid('json'))),
  )
  .delete('/:name', async (c) => {
    await c.var.session.admin.deleteTopic(c.req.param('name'));
    return c.json({});
  });
