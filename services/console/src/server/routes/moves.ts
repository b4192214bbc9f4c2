import { Hono } from 'hono';
import { z } from 'zod';
import { valid } from '../failures.js';
import { Leaders } from '../leaders.js';
import type { Session, SessionEnv } from '../session.js';

const partitionName = z.strictObject({ topic: z.string(), partition: z.number() });
const assignment = partitionName.extend({ replicas: z.array(z.number()) });

/** With the records that each partition holds, against which a new replica's lag reads as progress. */
async function listMoves(session: Session) {
  const moves = await session.reader.listMoves();
  const offsets = await session.part(Leaders).offsetsOf([...new Set(moves.map(({ topic }) => topic))]);
  const byTopic = new Map(offsets.map(({ topic, outcomes }) => [topic.name, outcomes]));
  return moves.map((move) => {
    const outcome = byTopic.get(move.topic)?.[move.partition];
    const isKnown = outcome && !(outcome instanceof Error);
    return { ...move, recordCount: isKnown ? outcome.endOffset - outcome.startOffset : null };
  });
}

export const moves = new Hono<SessionEnv>()
  .get('/', async (c) => c.json(await c.var.session.recent.get('moves', () => listMoves(c.var.session))))
  .post('/', valid('json', assignment), async (c) =>
    c.json(await c.var.session.admin.reassign(c.req.valid('json'))),
  )
  .post('/cancel', valid('json', partitionName), async (c) =>
    c.json(await c.var.session.admin.cancelMove(c.req.valid('json'))),
  )
  .post('/rebalance', async (c) => c.json(await c.var.session.admin.rebalance()));
