import { nodeClock } from '@tailrace/platform/node';
import { expect, test } from 'vitest';
import { LoopDelay } from './loop-delay.js';

test('it sets no timer until it is read, and then counts how late each fires', () => {
  let nowMs = 0;
  const timers = new Set<() => void>();
  const after = (_, callback) => {
    timers.add(callback);
    return { cancel: () => timers.delete(callback) };
  };
  const delay = new LoopDelay({ ...nodeClock, monotonic: () => nowMs, after });
  expect(timers.size).toBe(0);
  delay.read();
  for (const elapsedMs of [50, 350]) {
    const [fire] = timers;
    timers.clear();
    nowMs += elapsedMs;
    fire();
  }
  expect(delay.read().totalMs).toBe(300);
  delay.close();
  expect(timers.size).toBe(0);
});
