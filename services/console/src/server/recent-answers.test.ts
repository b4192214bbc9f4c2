import { expect, test, vi } from 'vitest';
import { RecentAnswers } from './recent-answers.js';

function setUp() {
  const clock = { nowMs: 0, monotonic: () => clock.nowMs, after: vi.fn() };
  return { clock, recent: new RecentAnswers(clock) };
}

test.each([
  { costMs: 5, reuseMs: 1000 },
  { costMs: 300, reuseMs: 3000 },
  { costMs: 4000, reuseMs: 10_000 },
])('an answer that took $costMs ms is shared for $reuseMs ms', async ({ costMs, reuseMs }) => {
  const { clock, recent } = setUp();
  let askCount = 0;
  const get = () => recent.get('key', async () => ++askCount);
  const together = Promise.all([get(), get()]);
  clock.nowMs += costMs;
  expect([...(await together), await get()]).toEqual([1, 1, 1]);

  const [[delayMs, forget]] = clock.after.mock.calls;
  expect(delayMs).toBe(reuseMs);
  forget();
  expect(await get()).toBe(2);
});

test('a failure is not kept, and nor is an answer from before a change', async () => {
  const { recent } = setUp();
  await expect(recent.get('key', () => Promise.reject(new Error('away')))).rejects.toThrow('away');
  expect(await recent.get('key', async () => 'before')).toBe('before');
  recent.clear();
  expect(await recent.get('key', async () => 'after')).toBe('after');
});
