import { expect, test } from 'vitest';
import { search } from './search.js';

test('carries the best value of each setting on to the next, and tries no point twice', async () => {
  const trials = await search(
    { x: [0, 3, 9], y: [0, 5, 2] },
    async ({ x, y }) => -((x - 3) ** 2) - (y - 2) ** 2,
  );
  expect(trials.map(({ point }) => point)).toEqual([
    { x: 3, y: 2 },
    { x: 3, y: 0 },
    { x: 3, y: 5 },
    { x: 0, y: 0 },
    { x: 9, y: 0 },
  ]);
});
