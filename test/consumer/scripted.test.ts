import { expect, test } from 'vitest';
import { BATCH, scriptedLog } from './scripted-log.fixture.js';
import { offsetsOf, outcomeOf, range, take } from './topics.fixture.js';

test('a slow application is sent no more than its window, however often it reconnects', async () => {
  const { consumer, log, run, simulation, client } = await scriptedLog(100_000, {
    maxBytes: 200_000,
    maxRecords: 1,
  });
  const loop = consumer.batches();
  const records = [];
  for (let round = 0; round < 5; round++) {
    records.push(...(await run(take(loop, 1))));
    await simulation.runFor(10_000);
    client.resetConnectionsWith(simulation.machine('a'));
  }
  expect(log.sentBytes).toBe(Math.ceil(400_000 / BATCH.length) * BATCH.length);
  records.push(...(await run(take(loop, 95))));
  expect(offsetsOf(records)).toEqual(range(0, 100));
});

test.each(['refuses', 'dies', 'falls silent', 'has not heard'])(
  'the read moves to the new leader when the old one %s',
  async (fault) => {
    const { consumer, log, run, metadata, simulation, a, pump, views, snapshot } = await scriptedLog(10);
    const loop = consumer.batches();
    const records = await run(take(loop, 10));
    if (fault === 'has not heard') views.a = snapshot();
    metadata.topics.log = { id: 'l1', leaders: [1], epoch: 1 };
    log.refuses = (host) => host === 'a';
    log.endOffset = 20;
    ({ refuses: pump, dies: a.kill, 'falls silent': a.pause })[fault]?.();
    records.push(...(await simulation.run(take(loop, 10), 2500)));
    expect(log.starts.at(-1)).toMatchObject({ offset: 10, leaderEpoch: 1, lastEpoch: { min: 0, max: 0 } });
    expect(offsetsOf(records)).toEqual(range(0, 20));
  },
);

test.each(['has no leader', 'has a frozen leader'])(
  'a partition that %s does not keep the others from starting',
  async (fault) => {
    const { consumer, metadata, simulation, b } = await scriptedLog(3);
    metadata.topics.log.leaders = [fault === 'has no leader' ? -1 : 1, 0];
    b.pause();
    const loop = consumer.batches();
    expect(await simulation.run(take(loop, 3), 500)).toMatchObject(Array(3).fill({ partition: 1 }));
    expect(await simulation.run(consumer.position({ topic: 'log', partition: 1 }), 500)).toBe(3);
    const rest = take(loop, 3);
    await simulation.runFor(3000);
    metadata.down = ['b:9092'];
    await simulation.runFor(10_000);
    metadata.down = [];
    metadata.topics.log.leaders = [1, 0];
    b.resume();
    expect(await simulation.run(rest, 2000)).toMatchObject(Array(3).fill({ partition: 0 }));
  },
);

test("a new partition is read from its beginning, even under from: 'latest'", async () => {
  const { consumer, metadata, simulation } = await scriptedLog(3, { from: 'latest' });
  const records = take(consumer.batches(), 3);
  await simulation.runFor(5000);
  metadata.topics.log.leaders = [0, 1];
  expect(await simulation.run(records, 1500)).toMatchObject(
    range(0, 3).map((offset) => ({ partition: 1, offset })),
  );
});

test('a damaged batch is read from the replica that takes over', async () => {
  const { consumer, log, run, metadata, simulation } = await scriptedLog(10);
  log.damagedOn = (host) => host === 'a';
  log.onVerify = () => true;
  simulation.clock.after(500, () => Object.assign(metadata.topics.log, { leaders: [1], epoch: 1 }));
  expect(offsetsOf(await run(take(consumer.batches(), 10)))).toEqual(range(0, 10));
});

test.each([
  [false, 1],
  [true, 8],
])('lasting damage is reported when verify says %s, after %i calls', async (retry, count) => {
  const { consumer, log, run } = await scriptedLog(10);
  log.damagedOn = () => true;
  log.onVerify = () => retry;
  const { records, error } = await run(outcomeOf(consumer.batches()));
  expect(offsetsOf(records)).toEqual(range(0, 5));
  expect(error).toMatchObject({ code: 'CORRUPT_DATA', offset: 5, resumeOffset: 6 });
  expect(log.verified).toEqual(Array(count).fill(5));
});

test('a stream that is refused again and again fails at retryTimeoutMs, with backoff on the way', async () => {
  const { consumer, log, failureOf, metadata } = await scriptedLog(10);
  log.refuses = () => true;
  const { error, tookMs } = await failureOf(consumer.batches().next());
  expect(error).toMatchObject({
    code: 'NOT_LEADER',
    message: expect.stringMatching(/log\/0.*60000 ms.*It has moved/),
  });
  expect(Math.floor(tookMs / 10_000)).toBe(6);
  expect(metadata.requests.filter(({ topics }) => topics.length > 0).length).toBeLessThan(130);
});

test('faults far apart do not add up on an idle partition', async () => {
  const { consumer, log, run, simulation, client, pump } = await scriptedLog(0, { retryTimeoutMs: 5000 });
  const first = take(consumer.batches(), 1);
  for (let round = 0; round < 4; round++) {
    client.resetConnectionsWith(simulation.machine('a'));
    await simulation.runFor(10_000);
  }
  log.endOffset = 1;
  pump();
  expect(offsetsOf(await run(first))).toEqual([0]);
});

test('a loop takes its connection with it, and close takes the rest', async () => {
  const { consumer, run, simulation, client } = await scriptedLog(3);
  expect(offsetsOf((await run(outcomeOf(consumer.batches({ untilEnd: true })))).records)).toEqual([0, 1, 2]);
  await simulation.runFor(100);
  expect(client.openSockets).toBe(1);
  await consumer.close();
  await simulation.runFor(100);
  expect(client.openSockets).toBe(0);
});
