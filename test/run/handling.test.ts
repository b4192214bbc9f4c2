import { setTimeout as sleep } from 'node:timers/promises';
import { deferred } from '@tailrace/platform';
import { describe, expect, test, vi } from 'vitest';
import { range } from '../consumer/topics.fixture.js';
import { fail, keyed, never, startWorld } from './world.fixture.js';

const { admin, scene } = await startWorld();

describe.each([
  ['with a group', {}],
  ['without a group', { group: undefined }],
])('%s', (_, options) => {
  test('keys run side by side and each in order, through retries and a small buffer', async () => {
    const { member } = await scene(keyed(3000), { partitions: 2 });
    const consumer = member({ ...options, maxRecords: 50 });
    const handled = new Map(range(0, 10).map((key) => [`k${key}`, []]));
    let [running, peak] = [0, 0];
    const handler = async ({ key, value }, { attempt }) => {
      peak = Math.max(peak, ++running);
      await new Promise(setImmediate);
      running--;
      if (Number(value) % 101 === 0 && attempt === 1) fail();
      handled.get(String(key)).push(Number(value));
    };
    await consumer.run(handler, { concurrency: 4, backoffMs: 10, bufferBytes: 200_000, untilEnd: true });
    expect(peak).toBe(4);
    for (const key of range(0, 10)) {
      expect(handled.get(`k${key}`)).toEqual(range(0, 300).map((round) => round * 10 + key));
    }
    await consumer.run(fail, { untilEnd: true, retries: 0 });
  });

  test('a record that keeps failing stops every run, until a seek skips it', async () => {
    const { member, topic } = await scene(keyed(10));
    const consumer = member(options);
    const handled = [];
    const run = () =>
      consumer.run(({ offset }) => (offset === 4 ? fail() : handled.push(offset)), {
        retries: 1,
        backoffMs: 1,
        untilEnd: true,
      });
    const stop = { code: 'HANDLER_FAILED', topic, offset: 4, attempts: 2, cause: { message: 'boom' } };
    await expect(run()).rejects.toMatchObject(stop);
    await expect(run()).rejects.toMatchObject(stop);
    await consumer.seek({ topic, partition: 0 }, { offset: 5 });
    await run();
    expect(handled).toEqual([0, 1, 2, 3, 5, 6, 7, 8, 9]);
  });

  test('a close that a handler begins lets it finish, and resolves only then', async () => {
    const { member } = await scene(keyed(5));
    const consumer = member(options);
    const steps = [];
    const closing = [];
    await consumer.run(async ({ offset }, { signal }) => {
      if (offset === 1) closing.push(consumer.close().then(() => steps.push('closed')));
      await sleep(5);
      steps.push([offset, signal.aborted]);
    });
    await Promise.all(closing);
    expect(steps).toEqual([[0, false], [1, false], 'closed']);
  });

  test('a pause also stops the records that run has buffered', async () => {
    const { member, topic } = await scene(keyed(5));
    const consumer = member(options);
    const steps = [];
    const handler = ({ offset }) => {
      steps.push(offset);
      if (offset !== 1) return;
      consumer.pause({ topic });
      setTimeout(() => consumer.resume(void steps.push('resumed')), 150);
    };
    await consumer.run(handler, { untilEnd: true });
    expect(steps).toEqual([0, 1, 'resumed', 2, 3, 4]);
  });

  test("a signal fails the run with its reason, and the next run starts at the handler's record", async () => {
    const { member } = await scene(keyed(5));
    const consumer = member(options);
    const stop = new AbortController();
    const handler = ({ offset }) => offset === 2 && stop.abort('enough');
    await expect(consumer.run(handler, { signal: stop.signal })).rejects.toBe('enough');
    const handled = [];
    await consumer.run(({ offset }) => handled.push(offset), { untilEnd: true });
    expect(handled).toEqual([2, 3, 4]);
  });

  test('after a seek, records start once the running handler has settled', async () => {
    const { member, topic } = await scene(keyed(3));
    const consumer = member(options);
    const steps = [];
    const started = deferred();
    const running = consumer.run(async ({ offset }) => {
      if (offset === 1) started.resolve();
      await sleep(30);
      steps.push(offset);
    });
    await started.promise;
    await consumer.seek({ topic, partition: 0 }, 'earliest');
    await vi.waitFor(() => expect(steps).toEqual([0, 1, 0, 1, 2]), 5000);
    await consumer.close();
    await running;
  });
});

test('close commits up to the first unfinished record, and its abort is not an attempt', async () => {
  const { member, leftOver, letters, deadLetterTopic } = await scene(keyed(10));
  const consumer = member();
  let startedCount = 0;
  const handler = ({ offset }, { signal }) => {
    startedCount++;
    return sleep(offset === 6 ? 60_000 : 200, undefined, { signal });
  };
  const running = consumer.run(handler, { concurrency: 10, retries: 0, deadLetterTopic });
  await vi.waitFor(() => expect(startedCount).toBe(10), 5000);
  await consumer.close({ drainMs: 500 });
  await running;
  expect(await leftOver()).toEqual([6, 7, 8, 9]);
  expect(await letters()).toEqual([]);
});

test('a handler that ignores its deadline stops the run, and is not committed', async () => {
  const { member, leftOver } = await scene(keyed(3));
  const consumer = member();
  const running = consumer.run(({ offset }) => offset === 1 && never(), {
    handlerTimeoutMs: 50,
    abortGraceMs: 50,
  });
  await expect(running).rejects.toMatchObject({ code: 'HANDLER_STUCK', offset: 1 });
  await consumer.close();
  expect(await leftOver()).toEqual([1, 2]);
});

test('a failing record shows in the description of its group', async () => {
  const { member, topic } = await scene(keyed(3));
  const consumer = member({ sessionTimeoutMs: 1000 });
  const running = consumer.run(({ offset }) => offset === 1 && fail(), { retries: Infinity });
  await vi.waitFor(async () => {
    const { partitions } = await admin.describeGroup(topic);
    expect(partitions[0].stuck).toMatchObject({ offset: 1, lastError: 'Error: boom' });
  }, 20_000);
  await consumer.close();
  await running;
});

test.each([
  ['awaits', 1, () => sleep(3000)],
  ['computes', 150, () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)],
])('a handler that %s for three sessions keeps its partitions', async (_, count, work) => {
  const { member, leftOver } = await scene(keyed(count));
  const onRevoke = vi.fn();
  const consumer = member({ sessionTimeoutMs: 1000, onRevoke });
  const handler = vi.fn(work);
  await consumer.run(handler, { untilEnd: true });
  expect(handler).toHaveBeenCalledTimes(count);
  expect(onRevoke).not.toHaveBeenCalled();
  await consumer.close();
  expect(await leftOver()).toEqual([]);
});

test('a key never runs in two members at once while one joins and the other leaves', async () => {
  const { member } = await scene(keyed(1500), { partitions: 4 });
  const handled = [new Set(), new Set()];
  const busy = new Set();
  const overlaps = [];
  const run = (consumer, index) =>
    consumer.run(
      async ({ key, value }) => {
        if (busy.has(String(key))) overlaps.push(Number(value));
        busy.add(String(key));
        await sleep(handled[1].size > 0 ? 1 : 50);
        busy.delete(String(key));
        handled[index].add(Number(value));
      },
      { concurrency: 8 },
    );
  const [first, second] = [member(), member()];
  const runs = [run(first, 0)];
  await vi.waitUntil(() => handled[0].size > 0, 5000);
  runs.push(run(second, 1));
  await vi.waitUntil(() => handled[1].size > 0, 10_000);
  await first.close();
  await vi.waitUntil(() => new Set([...handled[0], ...handled[1]]).size === 1500, 20_000);
  await second.close();
  await Promise.all(runs);
  expect(overlaps).toEqual([]);
});

test('run refuses bad arguments, a second run and a closed consumer', async () => {
  const { member } = await scene(keyed(1));
  const consumer = member();
  await expect(consumer.run()).rejects.toThrow(/handler of run must be a function/);
  await expect(consumer.run(fail, { concurency: 2 })).rejects.toThrow(/concurrency/);
  const started = deferred();
  const running = consumer.run(started.resolve);
  await started.promise;
  await expect(consumer.run(fail)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  await consumer.close();
  await running;
  await expect(consumer.run(fail)).rejects.toMatchObject({ code: 'CLOSED' });
});
