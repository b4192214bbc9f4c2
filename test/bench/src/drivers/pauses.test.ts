import { expect, test } from 'vitest';
import { Pauses } from './pauses.js';

test("one partition's pause is not hidden by another's acknowledgements", () => {
  const pauses = new Pauses(2, 1000);
  pauses.acknowledged(1, 1100);
  for (let nowMs = 1100; nowMs <= 4000; nowMs += 100) pauses.acknowledged(0, nowMs);
  pauses.acknowledged(1, 3600);
  pauses.acknowledged(1, 3700);
  expect(pauses.longestSeconds).toBe(2.5);
});
