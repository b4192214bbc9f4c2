import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { configurationPage } from '../../scripts/configuration-page.js';

test('the configuration page is what the flags and settings make', () => {
  const page = readFileSync(new URL('../../docs/configuration.md', import.meta.url), 'utf8');
  expect(page, 'Run "npm run docs:configuration".').toBe(configurationPage());
  expect(page).not.toMatch(/undefined|\| {2}\|/);
});
