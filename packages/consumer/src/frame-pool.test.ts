import { expect, test } from 'vitest';
import { FramePool } from './frame-pool.js';

const FRAME_BYTES = 200_000;

function lendHalves(pool) {
  const body = pool.take(FRAME_BYTES);
  const halves = [body.subarray(0, FRAME_BYTES / 2), body.subarray(FRAME_BYTES / 2)];
  pool.lend(body, halves);
  return halves;
}

const givesAgain = (pool, view, sizeBytes = FRAME_BYTES) => pool.take(sizeBytes).buffer === view.buffer;

test('a frame is used again only once each of its views has been released', () => {
  const pool = new FramePool(Infinity);
  const [first, second] = lendHalves(pool);
  pool.release(first);
  pool.release(first);
  expect(givesAgain(pool, first)).toBe(false);
  pool.release(second);
  expect(givesAgain(pool, first)).toBe(true);
  expect(givesAgain(pool, first)).toBe(false);
});

test('a frame with a kept view is never used again', () => {
  const pool = new FramePool(Infinity);
  const halves = lendHalves(pool);
  pool.keep(halves[0]);
  for (const half of halves) pool.release(half);
  expect(givesAgain(pool, halves[0])).toBe(false);
});

test('a block is not given to a frame that is larger, or far smaller', () => {
  const pool = new FramePool(Infinity);
  const halves = lendHalves(pool);
  for (const half of halves) pool.release(half);
  const given = [300_000, 100_000, 150_000].map((sizeBytes) => givesAgain(pool, halves[0], sizeBytes));
  expect(given).toEqual([false, false, true]);
});

test('past its bound the pool lets the oldest block go', () => {
  const pool = new FramePool(300_000);
  const [older, newer] = [lendHalves(pool), lendHalves(pool)];
  for (const half of [...older, ...newer]) pool.release(half);
  expect([givesAgain(pool, newer[0]), givesAgain(pool, older[0])]).toEqual([true, false]);
});
