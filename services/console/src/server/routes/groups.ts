import { partialList } from '@tailrace/admin';
import { Hono } from 'hono';
import { z } from 'zod';
import { valid } from '../failures.js';
import { mapInTurns } from '../in-turns.js';
import { LagHistory } from '../lag-history.js';
import type { Session, SessionEnv } from '../session.js';

/** A group's lag takes a call of its own. */
const MAX_DESCRIBED = 50;
const DESCRIBED_AT_ONCE = 8;

/** In the query, since a group's name may be one that a path cannot hold, such as `..`. */
const named = z.object({ name: z.string().min(1) });
const natural = z.int().min(0);
const reset = z.object({
  group: z.string(),
  topic: z.string().optional(),
  partition: z.int32().min(0).optional(),
  to: z.union([
    z.enum(['earliest', 'latest']),
    z.object({ offset: natural }),
    z.object({ timestamp: natural }),
  ]),
  execute: z.boolean(),
});

export const groups = new Hono<SessionEnv>()
  .get('/', valid('query', z.object({ search: z.string() })), async (c) => {
    const { session } = c.var;
    const search = c.req.valid('query').search.toLowerCase();
    return c.json(await session.recent.get(`groups ${search}`, () => listGroups(session, search)));
  })
  .get('/one', valid('query', named), async (c) => {
    const { name } = c.req.valid('query');
    const history = c.var.session.part(LagHistory);
    const { members, ...group } = await history.describe(name);
    return c.json({
      ...group,
      members: members.map(({ partitions, ...member }) => ({ ...member, partitionCount: partitions.length })),
      history: history.follow(name),
    });
  })
  .post('/reset', valid('json', reset), async (c) =>
    c.json(await c.var.session.admin.resetGroup(c.req.valid('json'))),
  )
  .delete('/one', valid('query', named), async (c) => {
    const { session } = c.var;
    const { name } = c.req.valid('query');
    await session.admin.deleteGroup(name);
    session.part(LagHistory).forget(name);
    return c.json({});
  });

async function listGroups(session: Session, search: string) {
  const { found: all, error } = await partialList(session.reader.listGroups());
  const found = all.filter(({ name }) => name.toLowerCase().includes(search));
  const history = session.part(LagHistory);
  // The group's own page says why it cannot be described.
  const described = await mapInTurns(found.slice(0, MAX_DESCRIBED), DESCRIBED_AT_ONCE, ({ name }) =>
    history.describe(name).catch(() => undefined),
  );
  const groups = found.map((summary, index) => {
    const { lag = null, lagMs = null, partitions = [] } = described[index] ?? {};
    const topics = [...new Set(partitions.map(({ topic }) => topic))];
    return { ...summary, lag, lagMs, topics, isStuck: partitions.some(({ stuck }) => stuck) };
  });
  return { groups, describedCount: described.length, problem: error?.message ?? null };
}
