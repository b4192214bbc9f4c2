// Takes docs/console.png, of a small shop's cluster. Usage: npm run docs:picture
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { test } from 'vitest';
import { startWorld, textOf } from './browser.fixture.js';

const PATH = fileURLToPath(new URL('../../docs/console.png', import.meta.url));
/** As long as an empty chart is wide. */
const FILL_MS = 64_000;
const TICK_MS = 200;
const TOPICS = [
  { name: 'page-views', partitions: 12, perSecond: 5200 },
  { name: 'search-queries', partitions: 8, perSecond: 2600 },
  { name: 'inventory', partitions: 4, perSecond: 1400 },
  { name: 'orders', partitions: 7, perSecond: 800 },
  { name: 'payments', partitions: 4, perSecond: 450 },
];

const { producer, open } = await startWorld({
  topics: TOPICS.map(({ name, partitions }) => ({ name, partitions })),
});

test('the overview under load', { timeout: 3 * FILL_MS }, async () => {
  const page = await open('/', { viewport: { width: 1280, height: 752 } });
  const startMs = Date.now();
  for (let lastMs = startMs; lastMs < startMs + FILL_MS; await sleep(TICK_MS)) {
    const elapsedMs = Date.now() - lastMs;
    lastMs += elapsedMs;
    const sends = TOPICS.map(({ name, perSecond }, index) => {
      const swell = 1 + 0.35 * Math.sin((lastMs - startMs) / (4000 + 1500 * index) + index);
      const length = Math.ceil((perSecond * swell * elapsedMs) / 1000);
      return producer.sendMany(
        name,
        Array.from({ length }, (_, at) => ({ key: `user-${at % 41}`, value: '{}' })),
      );
    });
    await Promise.all(sends);
  }
  await textOf(page.locator('.page-header')).toContain('Healthy');
  await page.screenshot({ path: PATH });
});
