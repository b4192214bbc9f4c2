import { TailraceError } from '@tailrace/errors';
import { Hono } from 'hono';
import { z } from 'zod';
import { valid } from '../failures.js';
import { Placements } from '../placements.js';
import type { SessionEnv } from '../session.js';
import { describeCluster } from './cluster.js';

const brokerId = z.object({ id: z.coerce.number<string>().int().min(0) });

export const brokers = new Hono<SessionEnv>().get('/:id', valid('param', brokerId), async (c) => {
  const { id } = c.req.valid('param');
  const { session } = c.var;
  const broker = (await describeCluster(session)).brokers.find((each) => each.id === id);
  if (!broker) throw new TailraceError('UNKNOWN_BROKER', `The cluster has no broker ${id}.`);

  const topics = [...(await session.part(Placements).read())].sort(([a], [b]) => (a < b ? -1 : 1));
  const replicas = topics.flatMap(([topic, partitions]) =>
    partitions
      .filter(({ replicas }) => replicas.includes(id))
      .map(({ partition, leader, inSync }) => ({
        topic,
        partition,
        leads: broker.live && leader === id,
        isInSync: broker.live && inSync.includes(id),
      })),
  );
  return c.json({ ...broker, replicas });
});
