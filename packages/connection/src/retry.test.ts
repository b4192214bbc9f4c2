import { TailraceError } from '@tailrace/errors';
import { expect, test, vi } from 'vitest';
import { backoffMs, NeverReachedError, retry } from './retry.js';
import { scriptedCluster } from './scripted-broker.fixture.js';

test('backoff stays short through an election, then doubles up to a second, with its upper half random', () => {
  const waits = (fraction) =>
    [1, 2, 3, 4, 30, 31, 34, 5000].map((failures) => backoffMs(failures, { fraction: () => fraction }));
  expect(waits(0)).toEqual([10, 20, 40, 50, 50, 100, 500, 500]);
  expect(waits(1)).toEqual([20, 40, 80, 100, 100, 200, 1000, 1000]);
});

test('retrying ends at the deadline with the last error', async () => {
  const { platform, failureOf } = scriptedCluster();
  const attempt = vi.fn((failures) => Promise.reject(new TailraceError('UNAVAILABLE', `${failures + 1}`)));
  const { error, tookMs } = await failureOf(retry(platform, { timeoutMs: 10_000 }, attempt));
  expect(error.message).toBe(`${attempt.mock.calls.length}`);
  expect(Math.floor(tookMs / 100)).toBe(100);
});

test.each([new TailraceError('UNKNOWN_TOPIC', 'gone'), new NeverReachedError('typo'), new TypeError('bug')])(
  '%s is not retried',
  async (error) => {
    const { platform, run } = scriptedCluster();
    const attempt = vi.fn().mockRejectedValue(error);
    await expect(run(retry(platform, { timeoutMs: 10_000 }, attempt))).rejects.toBe(error);
    expect(attempt).toHaveBeenCalledOnce();
  },
);

test('a signal interrupts an attempt', async () => {
  const controller = new AbortController();
  const options = { timeoutMs: 10_000, signal: controller.signal };
  const retrying = retry(scriptedCluster().platform, options, () => new Promise(() => {}));
  controller.abort('enough');
  await expect(retrying).rejects.toBe('enough');
});
