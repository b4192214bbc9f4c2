import type { TopicSummary } from '@tailrace/admin';
import { hasCode, TailraceError } from '@tailrace/errors';
import { Hono } from 'hono';
import { z } from 'zod';
import { valid } from '../failures.js';
import { mapInTurns } from '../in-turns.js';
import { pageSchema, readPage } from '../records/page.js';
import type { Session, SessionEnv } from '../session.js';
import { whileWanted } from '../while-wanted.js';

const TOPICS_PER_CALL = 100;
const PROBES_AT_ONCE = 4;
const PROBED_RECORDS = 5;
const TELLING_NAME = /(^|[._-])(dead|dlq|dlt)([._-]?letters?)?($|[._-])/i;

const search = z.object({ skip: z.coerce.number().int().min(0) });
const replay = z.object({
  from: z.string(),
  to: z.string(),
  sourceTopic: z.string().optional(),
  startOver: z.boolean(),
});

export const deadLetters = new Hono<SessionEnv>()
  .get('/', valid('query', search), async (c) => {
    const { session } = c.var;
    const { skip } = c.req.valid('query');
    const candidates = likeliestFirst(await session.reader.listTopics());
    const checked = candidates.slice(skip, skip + TOPICS_PER_CALL);
    const probes = await whileWanted(c, (signal) =>
      mapInTurns(checked, PROBES_AT_ONCE, (topic) => probe(session, topic, signal)),
    );
    return c.json({
      topics: probes.filter(({ name, latest }) => latest || TELLING_NAME.test(name)),
      unreadableCount: probes.filter(({ problem }) => problem).length,
      checkedCount: skip + checked.length,
      candidateCount: candidates.length,
    });
  })
  .post('/replay', valid('json', replay), async (c) => {
    const { admin } = c.var.session;
    return c.json(await whileWanted(c, (signal) => admin.replayDeadLetters(c.req.valid('json'), { signal })));
  });

/** `run` refuses to write letters to a compacted topic. */
function likeliestFirst(topics: readonly TopicSummary[]): string[] {
  const names = topics
    .filter(({ config }) => !config['cleanup.policy']?.includes('compact'))
    .map(({ name }) => name);
  return names.sort((a, b) => Number(TELLING_NAME.test(b)) - Number(TELLING_NAME.test(a)));
}

/** Nothing marks a topic as one for dead letters, so this looks at its newest records. */
async function probe(session: Session, name: string, signal: AbortSignal) {
  try {
    const query = pageSchema.parse({ topic: name, direction: 'backward', count: PROBED_RECORDS });
    const { records, offsets, away } = await readPage(session, query, signal);
    const latest = records.find(({ death }) => death)?.death ?? null;
    const problem = away.count > 0 ? 'Some partitions have no leader.' : null;
    return { name, offsetCount: offsets.passed + offsets.beyond, latest, problem };
  } catch (error) {
    if (!(error instanceof TailraceError) || hasCode(error, 'AUTHENTICATION_FAILED')) throw error;
    return { name, offsetCount: null, latest: null, problem: error.message };
  }
}
