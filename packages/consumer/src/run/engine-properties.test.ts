import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rig } from './fake-feed.fixture.js';

const key = fc.constantFrom(null, '', 'a', 'b', 'c', 'd', 'e');
const scenario = fc.record({
  partitions: fc.array(fc.array(key, { maxLength: 60, size: 'max' }), { minLength: 1, maxLength: 3 }),
  revocations: fc.array(fc.record({ atMs: fc.nat(1500), partition: fc.nat(2), drainMs: fc.nat(50) })),
  failureRate: fc.constantFrom(0, 0.1, 0.5),
  options: fc.record({
    seed: fc.nat(),
    portionSize: fc.integer({ min: 1, max: 20 }),
    concurrency: fc.constantFrom(1, 2, 5, 64),
    retries: fc.nat(3),
    bufferBytes: fc.constantFrom(1024, 30_000, 1e6),
    deadLetterTopic: fc.constantFrom(undefined, 'dead', 'dead'),
  }),
});

async function check({ partitions, revocations, failureRate, options }) {
  const finished = partitions.map(() => new Set());
  const running = new Set();
  const violations = [];
  const { run, feed, clock, random, wait } = rig(partitions, {
    ...options,
    backoffMs: 5,
    handlerTimeoutMs: 100,
    maxDeadLettersInARow: Infinity,
    async send({ partition, offset }, signal) {
      await wait(random.fraction() * 20, signal);
      finished[partition].add(offset);
    },
  });
  const chainOf = (partition, offset) =>
    `${partition}:${options.concurrency > 1 && JSON.stringify(partitions[partition][offset])}`;

  let committed = feed.positions;
  function checkCommits() {
    for (const [partition, position] of feed.positions.entries()) {
      if (position < committed[partition]) violations.push(`the commit of ${partition} went back`);
      for (let offset = committed[partition]; offset < position; offset++) {
        if (!finished[partition].has(offset)) violations.push(`${partition}/${offset} was passed`);
      }
    }
    committed = feed.positions;
  }

  function begin({ partition, offset }) {
    const chain = chainOf(partition, offset);
    if (running.has(chain)) violations.push(`${chain} ran twice at once`);
    if (running.add(chain).size > options.concurrency) violations.push('too many ran at once');
    if (feed.claims[partition].isRevoked) violations.push(`${partition} ran after its release`);
    for (let earlier = 0; earlier < offset; earlier++) {
      if (chainOf(partition, earlier) === chain && !finished[partition].has(earlier))
        violations.push(`${partition}/${offset} overtook ${earlier}`);
    }
    checkCommits();
    return chain;
  }

  for (const { atMs, partition, drainMs } of revocations) {
    clock.after(atMs, () => feed.isOver || feed.revoke(partition % partitions.length, drainMs));
  }
  const error = await run((record, { signal }) => {
    const chain = begin(record);
    const settle = () => {
      running.delete(chain);
      checkCommits();
      if (random.fraction() < failureRate) throw new Error('boom');
      if (!signal.aborted) finished[record.partition].add(record.offset);
    };
    const luck = random.fraction();
    if (luck < 0.3) return settle();
    const waiting = wait(luck < 0.95 ? luck * 30 : 400, random.fraction() < 0.5 ? signal : undefined);
    return waiting.then(settle, settle);
  });

  checkCommits();
  expect(violations).toEqual([]);
  expect(running.size).toBe(0);
  if (error && !options.deadLetterTopic) {
    expect(error).toMatchObject({ code: 'HANDLER_FAILED', attempts: options.retries + 1 });
    expect(committed[error.partition]).toBeLessThanOrEqual(error.offset);
  } else {
    expect(error).toBeUndefined();
    expect(committed).toEqual(partitions.map(({ length }) => length));
  }
}

test('order, the bound on concurrency and commits hold under failures, deadlines and revocations', async () => {
  await fc.assert(fc.asyncProperty(scenario, check), { seed: 4, numRuns: 400 });
});
