import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { abortable, deferred } from './deferred.js';

const reason = new Error('stop');

test('abortable passes on a result or a failure, and leaves no listener', async () => {
  const { signal } = new AbortController();
  const [good, bad] = [deferred<number>(), deferred()];
  const waits = Promise.allSettled([abortable(good.promise, signal), abortable(bad.promise, signal)]);
  good.resolve(1);
  bad.reject(reason);
  expect(await waits).toMatchObject([{ value: 1 }, { reason }]);
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test('abortable rejects with the reason, and a later failure of the work is not left unhandled', async () => {
  const work = deferred();
  const controller = new AbortController();
  const wait = abortable(work.promise, controller.signal);
  controller.abort(reason);
  await expect(wait).rejects.toBe(reason);
  await expect(abortable(work.promise, controller.signal)).rejects.toBe(reason);
  work.reject(new Error('late'));
});
