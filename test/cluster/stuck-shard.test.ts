import { Session } from 'node:inspector/promises';
import { startCluster } from '@tailrace/embedded';
import { expect, onTestFinished, test } from 'vitest';
import { probe, scrape } from '../support/metrics.js';

const POLL = { timeout: 30_000, interval: 100 };

/** Stops one of this process's threads in the debugger. Gives the function that lets it go on. */
async function pauseThread() {
  const session = new Session();
  session.connect();
  const attached = new Promise((resolve) => session.once('NodeWorker.attachedToWorker', resolve));
  await session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  const { sessionId } = (await attached).params;
  const send = (method) =>
    session.post('NodeWorker.sendMessageToWorker', { sessionId, message: JSON.stringify({ id: 1, method }) });
  await send('Debugger.enable');
  await send('Debugger.pause');
  onTestFinished(() => session.disconnect());
  return () => send('Debugger.resume');
}

test('a stuck shard fails both probes and holds up no scrape, until it runs again', async () => {
  const cluster = await startCluster({ shards: 2, metricsPort: 0 });
  onTestFinished(() => cluster.close());
  const { metrics } = cluster;
  const resume = await pauseThread();
  try {
    const stuck = { status: 503, body: expect.stringMatching(/^Shard \d of broker 1 does not answer/) };
    const [served] = await Promise.all([
      expect
        .poll(async () => (await scrape(metrics)).sum('tailrace_shard_up'), POLL)
        .toBe(1)
        .then(() => scrape(metrics)),
      expect.poll(() => probe(metrics, '/livez'), POLL).toEqual(stuck),
    ]);
    expect(served.select('tailrace_connections')).toHaveLength(1);
    expect(served.sum('tailrace_broker_ready')).toBe(0);
    const fenced = { status: 503, body: 'Broker 1 has been fenced by the controller.' };
    await expect.poll(() => probe(metrics, '/readyz'), POLL).toEqual(fenced);
  } finally {
    await resume();
  }
  await expect.poll(() => probe(metrics, '/readyz'), POLL).toEqual({ status: 200, body: 'OK' });
  expect((await scrape(metrics)).sum('tailrace_shard_up')).toBe(2);
});
