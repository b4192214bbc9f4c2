import { test } from 'vitest';
import { inspect, startWorld, textOf } from './browser.fixture.js';

const { open } = await startWorld({ topics: ['orders'] });

test('the overview counts the topics', async () => {
  const page = await open('/');
  await textOf(page.locator('.stat')).toMatch(/Topics \d/);
  await inspect(page, 'overview');
});
