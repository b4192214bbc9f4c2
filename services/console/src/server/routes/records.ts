import { TailraceError } from '@tailrace/errors';
import { Producer } from '@tailrace/producer';
import { Hono } from 'hono';
import { z } from 'zod';
import { valid } from '../failures.js';
import { readRecord } from '../records/one-record.js';
import { pageSchema, readPage } from '../records/page.js';
import { detailOf } from '../records/views.js';
import type { SessionEnv } from '../session.js';
import { whileWanted } from '../while-wanted.js';

const SEND_TIMEOUT_MS = 10_000;

const digits = z
  .string()
  .regex(/^\d{1,15}$/, 'Give a whole number')
  .transform(Number);
const place = z.object({ topic: z.string(), partition: digits, offset: digits });
/** A number is a header's index. */
const download = place.extend({ part: z.union([z.enum(['key', 'value']), digits]) });

const bytes = z
  .base64()
  .transform((text) => Buffer.from(text, 'base64'))
  .nullable();
const newRecord = z.object({
  topic: z.string(),
  partition: z.int32().min(0).optional(),
  key: bytes,
  value: bytes,
  headers: z.array(z.object({ key: z.string(), value: z.string() })),
});

export const records = new Hono<SessionEnv>()
  // Not a GET, because a bookmark can be longer than a request's head may be.
  .post('/page', valid('json', pageSchema), async (c) => {
    c.set('changesNothing', true);
    return c.json(await whileWanted(c, (signal) => readPage(c.var.session, c.req.valid('json'), signal)));
  })
  .get('/one', valid('query', place), async (c) => {
    const record = await whileWanted(c, (signal) => readRecord(c.var.session, c.req.valid('query'), signal));
    return c.json(detailOf(record));
  })
  .get('/download', valid('query', download), async (c) => {
    const { part, ...at } = c.req.valid('query');
    const record = await whileWanted(c, (signal) => readRecord(c.var.session, at, signal));
    const [name, field] =
      typeof part === 'number' ? [`header-${part}`, record.headers[part]?.value] : [part, record[part]];
    if (!field) throw new TailraceError('INVALID_ARGUMENT', `The record has no ${name}.`);
    return c.body(new Uint8Array(field), 200, {
      'content-type': 'application/octet-stream',
      // The topic exists, so its name needs no escapes.
      'content-disposition': `attachment; filename="${at.topic}-${at.partition}-${at.offset}-${name}.bin"`,
    });
  })
  .post('/', valid('json', newRecord), async (c) => {
    const { clientOptions } = c.var.session;
    const producer = new Producer({
      ...clientOptions,
      createTopics: false,
      deliveryTimeoutMs: SEND_TIMEOUT_MS,
    });
    try {
      const { partition, offset } = await producer.send(c.req.valid('json'));
      return c.json({ partition, offset });
    } finally {
      await producer.close();
    }
  });
