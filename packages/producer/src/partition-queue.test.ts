import { sleep } from '@tailrace/platform';
import { expect, test } from 'vitest';
import { numbered, simulate } from './model-broker.fixture.js';

/** Gives the faults to the next entries in turn. */
const script =
  (...faults) =>
  () =>
    faults.shift();
const ONE_RECORD_A_BATCH = { batchBytes: 1 };

test.each([{ refuse: 'UNAVAILABLE' }, { refuse: 'NOT_LEADER' }, { hide: 'NOT_LEADER' }, { hide: 'TIMEOUT' }])(
  'after %o for the first batch, each is written once and in order',
  async (fault) => {
    const { broker, run, send } = await simulate({ ...ONE_RECORD_A_BATCH, maxInFlight: 20 });
    broker.fault = script(fault);
    const receipts = await run(Promise.all(numbered(20).map((value) => send(value))));
    expect(broker.values('t')).toEqual(numbered(20));
    expect(receipts.map(({ offset }) => String(offset))).toEqual(numbered(20));
  },
);

test('no more than five batches follow the oldest unanswered one', async () => {
  const { broker, simulation, send } = await simulate({ ...ONE_RECORD_A_BATCH, maxInFlight: 20 });
  broker.replyDelayMs = () => (broker.requests.length === 1 ? 5000 : 1);
  for (const value of numbered(20)) void send(value);
  await simulation.runFor(1000);
  expect(broker.values('t')).toEqual(numbered(5));
});

test('a refused batch fails those behind it but no other partition, and later sends go on', async () => {
  const { broker, run, send } = await simulate({ ...ONE_RECORD_A_BATCH, partitions: 2 });
  broker.fault = ({ partition, baseSequence }) =>
    partition === 0 && baseSequence === 2 && { refuse: 'DISK_FULL' };
  const sendAll = (partition) => Promise.all(numbered(10).map((value) => send(value, { partition })));
  const [results] = await run(Promise.all([sendAll(0), sendAll(1)]));
  expect(results.slice(2)).toMatchObject(Array(8).fill({ code: 'DISK_FULL', mayHaveBeenWritten: false }));
  await run(send('later', { partition: 0 }));
  expect([broker.values('t', 0), broker.values('t', 1)]).toEqual([['0', '1', 'later'], numbered(10)]);
});

test('doubt outlasts a later refusal, and the next record is not taken for a retry', async () => {
  const { broker, run, send } = await simulate();
  broker.fault = script({ hide: 'TIMEOUT' }, { refuse: 'DISK_FULL' });
  expect(await run(send('a'))).toMatchObject({ code: 'DISK_FULL', mayHaveBeenWritten: true });
  expect(await run(send('b'))).toMatchObject({ offset: 1 });
});

test('a producer that the broker has forgotten carries on unnoticed', async () => {
  const { broker, run, send } = await simulate(ONE_RECORD_A_BATCH);
  await run(send('first'));
  broker.forgetProducers('t');
  await run(Promise.all(numbered(8).map((value) => send(value))));
  expect(broker.values('t')).toEqual(['first', ...numbered(8)]);
});

test('a batch that may have been written is never renumbered', async () => {
  const { broker, run, send } = await simulate();
  await run(send('a'));
  broker.fault = script({ hide: 'TIMEOUT' });
  broker.replyDelayMs = () => {
    broker.forgetProducers('t');
    return 1;
  };
  expect(await run(send('b'))).toMatchObject({ code: 'OUT_OF_ORDER_SEQUENCE', mayHaveBeenWritten: true });
  expect(broker.values('t')).toEqual(['a', 'b']);
});

test('records for a deleted topic fail, and later ones reach its successor', async () => {
  const { broker, run, send } = await simulate();
  await run(send('a'));
  broker.createTopic('t', 3);
  expect(await run(send('b'))).toMatchObject({ code: 'UNKNOWN_TOPIC', mayHaveBeenWritten: true });
  expect(await run(send('c', { partition: 2 }))).toMatchObject({ offset: 0 });
});

test('a topic that was wrongly reported gone loses no later record to de-duplication', async () => {
  const { broker, simulation, run, send } = await simulate({ metadataRefreshMs: 1000 });
  await run(send('a'));
  const { topics } = broker;
  broker.topics = new Map();
  await simulation.runFor(1500);
  broker.topics = topics;
  await run(send('b'));
  expect(broker.values('t')).toEqual(['a', 'b']);
});

test('a partition with no leader is waited for, until the delivery timeout says why', async () => {
  const { broker, simulation, run, send } = await simulate({ deliveryTimeoutMs: 10_000 });
  broker.hasLeaders = false;
  expect(await simulation.run(send('a'), 12_000)).toMatchObject({
    code: 'TIMEOUT',
    mayHaveBeenWritten: false,
    message: expect.stringMatching(/deliveryTimeoutMs.*broker 1 is down/),
  });
  const waiting = send('b');
  await simulation.runFor(5000);
  broker.hasLeaders = true;
  expect(await run(waiting)).toMatchObject({ offset: 0 });
});

test('memory that a socket still holds is not reused after its records time out', async () => {
  const world = await simulate({ deliveryTimeoutMs: 1000, compression: 'none', lingerMs: 0 });
  const { broker, platform, simulation, run, send } = world;
  const { connect } = platform.network;
  let delayMs = 0;
  // A socket that reads its parts late, as one does when the broker has stopped reading.
  platform.network.connect = async (...args) => {
    const socket = await connect(...args);
    const sendNow = socket.send.bind(socket);
    socket.send = (parts, done) => platform.clock.after(delayMs, () => sendNow(parts, done));
    return socket;
  };
  await run(send('first'));
  delayMs = 3000;
  expect(await run(send('slow'))).toMatchObject({ code: 'TIMEOUT', mayHaveBeenWritten: true });
  void send('next');
  await simulation.runFor(5000);
  expect(broker.values('t')).toEqual(['first', 'slow', 'next']);
});

test.each(numbered(40))('what the producer reports is true under random faults, seed %s', async (seed) => {
  const hasFatalFaults = Number(seed) % 2 === 1;
  const world = await simulate({ seed: Number(seed), partitions: 3, batchBytes: 100, maxInFlight: 8 });
  const { broker, simulation, server, client, run, send } = world;
  const { random } = simulation;
  const faults = [{ refuse: 'NOT_LEADER' }, { hide: 'TIMEOUT' }, ...Array(30)];
  if (hasFatalFaults) faults.push({ refuse: 'DISK_FULL' });
  broker.fault = () => random.pick(faults);
  broker.replyDelayMs = () => random.pick([0, 1, 20]);

  const sends = [];
  for (const value of numbered(300)) {
    sends.push(send(value, { key: value }));
    if (random.chance(0.2)) await run(sleep(simulation.clock, random.pick([1, 5, 50])));
    if (random.chance(0.02)) server.resetConnectionsWith(client);
  }
  const results = await run(Promise.all(sends));

  const logs = [0, 1, 2].map((partition) => broker.values('t', partition).map(Number));
  for (const log of logs) expect(log).toEqual([...new Set(log)].sort((a, b) => a - b));
  results.forEach((result, value) => {
    if (!hasFatalFaults || !(result instanceof Error))
      expect(logs[result.partition][result.offset]).toBe(value);
    else if (!result.mayHaveBeenWritten) expect(logs.flat()).not.toContain(value);
  });
});
