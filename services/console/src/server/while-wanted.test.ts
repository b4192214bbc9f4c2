import { once } from 'node:events';
import { serve } from '@hono/node-server';
import { deferred } from '@tailrace/platform';
import { Hono } from 'hono';
import { expect, onTestFinished, test } from 'vitest';
import { whileWanted } from './while-wanted.js';

test('work stops when the browser goes away', async () => {
  const [begun, failure] = [deferred(), deferred()];
  const app = new Hono().post('/', async (c) => {
    c.set('session', { ended: new AbortController().signal });
    await c.req.json();
    const work = async (signal) => {
      begun.resolve();
      await once(signal, 'abort');
      signal.throwIfAborted();
    };
    await whileWanted(c, work).catch(failure.resolve);
    return c.json({});
  });
  const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0, overrideGlobalObjects: false });
  onTestFinished(() => void server.close());
  await once(server, 'listening');

  const leaving = new AbortController();
  fetch(`http://127.0.0.1:${server.address().port}`, {
    method: 'POST',
    body: '{}',
    signal: leaving.signal,
  }).catch(() => {});
  await begun.promise;
  leaving.abort();
  expect(await failure.promise).toMatchObject({ code: 'CLOSED' });
});
