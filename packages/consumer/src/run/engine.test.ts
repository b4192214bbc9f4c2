import { deferred } from '@tailrace/platform';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CorruptDataError } from '../errors.js';
import { rig } from './fake-feed.fixture.js';

const keys = (count, keyOf = String) => Array.from({ length: count }, (_, index) => keyOf(index));
const never = () => new Promise(() => {});
const fail = () => {
  throw new Error('boom');
};

describe('order', () => {
  test('at concurrency 1 a record in backoff blocks its partition, and no other', async () => {
    const { run } = rig([keys(3), keys(2)]);
    const handled = [];
    await run(({ partition, offset }, { attempt }) => {
      if (partition === 0 && offset === 0 && attempt === 1) fail();
      handled.push(`${partition}/${offset}`);
    });
    expect(handled).toEqual(['1/0', '1/1', '0/0', '0/1', '0/2']);
  });

  test('records in backoff block their keys but no slot, and null is not the empty key', async () => {
    const { run } = rig([[null, 'a', null, 'a', '', 'b']], { concurrency: 2 });
    const handled = [];
    await run(({ offset }, { attempt }) => {
      if (offset < 2 && attempt === 1) fail();
      handled.push(offset);
    });
    expect(handled.slice(0, 2)).toEqual([4, 5]);
    expect(handled).toHaveLength(6);
  });

  test('a blocked partition is held within its share of the buffer while the others go on', async () => {
    const options = { concurrency: 4, bufferBytes: 200_000, retries: Infinity };
    const { start, simulation, feed } = rig([keys(5000), keys(5000)], options);
    start(({ partition, offset }) => partition === 0 && offset === 0 && fail());
    await simulation.runFor(10_000);
    expect(feed.positions).toEqual([0, 5000]);
    expect(feed.claims[0].isHeld).toBe(true);
    expect(feed.claims[0].fedCount).toBeLessThan(120);
  });

  test('no more is taken in once the buffer is full', async () => {
    const partitions = keys(100, () => keys(100));
    const { start, simulation, feed } = rig(partitions, { bufferBytes: 40_000 });
    start(never);
    await simulation.runFor(60_000);
    expect(feed.claims.reduce((sum, { fedCount }) => sum + fedCount, 0)).toBeLessThan(120);
  });

  test('partitions take turns at a busy slot', async () => {
    const { start, simulation, feed, wait } = rig([keys(1000), keys(1000)], { portionSize: 1000 });
    start(() => wait(10));
    await simulation.runFor(1000);
    expect(Math.min(...feed.positions)).toBeGreaterThan(40);
  });

  test('nothing starts while the member is in doubt', async () => {
    const { start, simulation, feed } = rig([keys(5)]);
    const doubt = deferred();
    const running = start(({ offset }) => {
      if (offset === 1) feed.doubt = doubt.promise;
    });
    await simulation.runFor(1000);
    expect(feed.positions).toEqual([2]);
    feed.doubt = undefined;
    doubt.resolve();
    await simulation.run(running);
    expect(feed.positions).toEqual([5]);
  });

  test('the records before a damaged one are handled before the run fails', async () => {
    const { run, feed, wait } = rig([keys(10)]);
    const damage = new CorruptDataError({ topic: 't', partition: 0, offset: 10 }, 'Damaged.', undefined);
    const next = feed.next.bind(feed);
    feed.next = async (accept) => (await next(accept)) || Promise.reject(damage);
    expect(await run(() => wait(1000))).toBe(damage);
    expect(feed.positions).toEqual([10]);
  });
});

describe('failures', () => {
  test('the backoff doubles up to its limit, and the record is the blockage when it stops the run', async () => {
    const { run, feed, engine, events, clock } = rig([keys(3)], { backoffMs: 100, maxBackoffMs: 400 });
    const startMs = clock.now();
    const error = await run(({ offset }) => offset === 1 && fail());
    expect(error).toMatchObject({ code: 'HANDLER_FAILED', topic: 't', partition: 0, offset: 1, attempts: 6 });
    expect(error.cause.message).toBe('boom');
    const obstacle = engine.firstUnfinished(feed.claims[0]);
    expect(obstacle).toMatchObject({ offset: 1, attempts: 6, lastError: 'Error: boom' });
    expect(Math.abs(obstacle.sinceMs - startMs)).toBeLessThan(2);
    for (const [index, ceilingMs] of [100, 200, 400, 400, 400].entries()) {
      expect(events[index]).toMatchObject({ event: 'retry', offset: 1, attempts: index + 1 });
      expect(events[index].delayMs).toBeGreaterThanOrEqual(ceilingMs / 2);
      expect(events[index].delayMs).toBeLessThanOrEqual(ceilingMs);
    }
  });

  const revoked = Proxy.revocable({}, {});
  revoked.revoke();
  test.each([
    ['undefined', () => undefined, 'undefined'],
    ['an object without a prototype', () => Object.create(null), '[Object: null prototype] {}'],
    ['a revoked proxy', () => revoked.proxy, 'a value that cannot be described'],
    [
      'an error whose message throws',
      () => Object.defineProperty(new Error(), 'message', { get: fail }),
      'a value that cannot be described',
    ],
    ['a long text', () => 'x'.repeat(1e6), 'x'.repeat(1000)],
  ])('a handler may throw %s', async (_, make, lastError) => {
    const { run, letters } = rig([keys(1)], { retries: 1, deadLetterTopic: 'dead' });
    expect(await run(() => Promise.reject(make()))).toBeUndefined();
    expect(letters).toEqual([{ partition: 0, offset: 0, attempts: 2, lastError }]);
  });

  test('a record is finished only once its letter is acknowledged', async () => {
    const acknowledged = deferred();
    const options = { retries: 0, deadLetterTopic: 'dead', send: () => acknowledged.promise };
    const { start, simulation, feed, events } = rig([keys(2)], options);
    const running = start(({ offset }) => offset === 0 && fail());
    await simulation.runFor(1000);
    expect(feed.positions).toEqual([0]);
    acknowledged.resolve();
    await simulation.run(running);
    expect(feed.positions).toEqual([2]);
    expect(events).toMatchObject([{ event: 'dead-letter', offset: 0, deadLetterTopic: 'dead' }]);
  });

  test.each([1, 500])(
    'an outage at concurrency %i costs no more letters than the limit',
    async (concurrency) => {
      const { run, letters, wait } = rig([keys(2000)], { concurrency, deadLetterTopic: 'dead' });
      const error = await run(({ offset }) => offset >= 50 && wait(5).then(fail));
      expect(error.code).toBe('TOO_MANY_DEAD_LETTERS');
      expect(letters).toHaveLength(100);
    },
  );

  test.each([
    ['alone', 0],
    ['after a short outage', 50],
  ])('scattered bad records that run out of retries together are no outage, %s', async (_, outageMs) => {
    const options = { concurrency: 64, deadLetterTopic: 'dead', maxDeadLettersInARow: 20 };
    const { run, letters, wait, clock } = rig([keys(2000)], options);
    const error = await run(async ({ offset }) => {
      await wait(1);
      if (offset % 10 === 0 || clock.monotonic() < outageMs) fail();
    });
    expect(error).toBeUndefined();
    expect(letters).toHaveLength(200);
  });

  test.each([0, 5])(
    'bad records that fail before their good neighbours end are no outage, with %i retries',
    async (retries) => {
      const { run, letters, wait } = rig([keys(2000)], {
        concurrency: 500,
        retries,
        deadLetterTopic: 'dead',
      });
      expect(await run(({ offset }) => (offset % 2 === 0 ? fail() : wait(10_000)))).toBeUndefined();
      expect(letters).toHaveLength(1000);
    },
  );

  test('handlers from before an outage that succeed during it do not hide it', async () => {
    const options = { concurrency: 256, retries: 0, deadLetterTopic: 'dead' };
    const { run, letters, wait } = rig([keys(5000)], options);
    const error = await run(({ offset }) => (offset < 200 ? wait(5 * offset) : wait(5).then(fail)));
    expect(error.code).toBe('TOO_MANY_DEAD_LETTERS');
    expect(letters).toHaveLength(100);
  });

  test('whatever the concurrency and the timing, only a row longer than the limit stops the run', async () => {
    const scenario = fc.record({
      rows: fc.array(fc.nat(6), { maxLength: 30 }),
      concurrency: fc.constantFrom(1, 3, 64),
      retries: fc.nat(2),
      seed: fc.nat(),
    });
    const check = async ({ rows, ...given }) => {
      const isBad = rows.flatMap((length) => [...keys(length, () => true), false]);
      const options = { ...given, deadLetterTopic: 'dead', maxDeadLettersInARow: 5 };
      const { run, wait, random } = rig([keys(isBad.length)], options);
      const error = await run(({ offset }) =>
        wait(random.fraction() * 500).then(() => isBad[offset] && fail()),
      );
      expect(error?.code).toBe(rows.includes(6) ? 'TOO_MANY_DEAD_LETTERS' : undefined);
    };
    await fc.assert(fc.asyncProperty(scenario, check), { seed: 1, numRuns: 200 });
  });
});

describe('deadlines and aborts', () => {
  test('a handler may take a minute by default', async () => {
    const { run, feed, wait, events } = rig([keys(1)]);
    expect(await run((_, { signal }) => wait(60_000, signal))).toBeUndefined();
    expect([feed.positions, events]).toEqual([[1], []]);
  });

  test('a missed deadline is a failed attempt, and blocks the key until the handler settles', async () => {
    const { run, wait, events } = rig([['a', 'a']], { concurrency: 2, handlerTimeoutMs: 1000 });
    const steps = [];
    await run(async ({ offset }, context) => {
      if (offset === 0 && context.attempt === 1) await wait(5000);
      steps.push([offset, context.attempt, context.signal.reason?.code]);
    });
    expect(steps).toEqual([
      [0, 1, 'TIMEOUT'],
      [0, 2, undefined],
      [1, 1, undefined],
    ]);
    expect(events.map(({ event }) => event)).toEqual(['handler-timeout', 'retry']);
  });

  test('a handler that ignores its signal stops the run, even with a dead-letter topic', async () => {
    const { run, feed, letters } = rig([keys(2)], { handlerTimeoutMs: 1000, deadLetterTopic: 'dead' });
    expect(await run(never)).toMatchObject({ code: 'HANDLER_STUCK', offset: 0, cause: { code: 'TIMEOUT' } });
    expect([feed.positions, letters]).toEqual([[0], []]);
  });

  test.each([
    ['throws', (waiting) => waiting],
    ['returns', (waiting) => waiting.catch(() => {})],
  ])('a revocation is neither an attempt nor a success when the handler %s', async (_, settle) => {
    const { run, feed, wait, clock, letters } = rig([keys(11)], { retries: 0, deadLetterTopic: 'dead' });
    const attempts = [];
    clock.after(10, () => feed.revoke(0, 10));
    await run(({ offset }, { signal, attempt }) => {
      if (offset > 0) return undefined;
      attempts.push(attempt);
      return settle(wait(1000, signal));
    });
    expect([attempts, letters, feed.positions]).toEqual([[1, 1], [], [11]]);
  });

  test('a close lets handlers finish, starts no more, and abandons one that hangs', async () => {
    const { run, feed, wait, clock, events } = rig([keys(9), keys(9)], { concurrency: 2, portionSize: 1 });
    clock.after(10, () => feed.close(8000));
    expect(await run(({ partition }) => (partition === 0 ? wait(7000) : never()))).toBeUndefined();
    expect(feed.positions).toEqual([1, 0]);
    expect(events).toMatchObject([{ event: 'handler-abandoned', partition: 1 }]);
    expect(clock.monotonic()).toBeLessThan(9500);
  });

  test("the run's signal aborts the handlers and fails it", async () => {
    const stop = new AbortController();
    const { run, feed, wait, clock } = rig([keys(9)], { signal: stop.signal });
    clock.after(250, () => stop.abort('enough'));
    expect(await run((_, { signal }) => wait(100, signal))).toBe('enough');
    expect([feed.positions, feed.isEnded]).toEqual([[2], true]);
  });
});
