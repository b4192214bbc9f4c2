import { Blockage } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { boundedBlockages } from './limits.js';

test("what is kept of a heartbeat's blockages is bounded in every field", () => {
  const real = Blockage.create({ topicId: 'real', lastError: 'x'.repeat(2000) });
  const forged = Blockage.create({ topicId: 'x'.repeat(2 ** 20) });
  const kept = boundedBlockages([forged, ...Array(5000).fill(real)], (id) => id === 'real');
  expect(kept).toEqual(Array(999).fill({ ...real, lastError: 'x'.repeat(1000) }));
});
