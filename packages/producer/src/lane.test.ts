import { sleep } from '@tailrace/platform';
import { COMPRESSIONS } from '@tailrace/records';
import { expect, test } from 'vitest';
import { batchesOf, numbered, simulate } from './model-broker.fixture.js';

test('auto linger sends at once when idle, and gathers while a request is in flight', async () => {
  const { broker, simulation, send } = await simulate({ acks: 'leader' });
  broker.replyDelayMs = () => 1000;
  for (const value of numbered(5)) {
    void send(value);
    await simulation.runFor(100);
  }
  await simulation.runFor(2000);
  expect(batchesOf(broker).map((batch) => batch.recordCount)).toEqual([1, 4]);
  expect(broker.requests[0].acks).toBe('leader');
});

test('auto linger also gathers behind a small batch that was compressed apart from the caller', async () => {
  const { broker, simulation, send } = await simulate({ compression: 'gzip' });
  broker.replyDelayMs = () => 1000;
  for (const value of numbered(5)) {
    void send(value.padEnd(3000, '.'));
    await simulation.runFor(100);
  }
  await simulation.runFor(2000);
  expect(batchesOf(broker).map((batch) => batch.recordCount)).toEqual([1, 4]);
});

test('a busy partition does not keep a quiet one waiting', async () => {
  const { broker, producer, simulation, send } = await simulate({ partitions: 2, compression: 'none' });
  broker.replyDelayMs = () => 30;
  const keepBusy = async () => {
    for (let count = 0; count < 200; count++) {
      void send('x'.repeat(20_000), { partition: 0 });
      await sleep(simulation.clock, 10);
    }
  };
  const busy = keepBusy();
  await simulation.runFor(200);
  expect(await simulation.run(send('quiet', { partition: 1 }), 200)).toMatchObject({ offset: 0 });
  await simulation.run(busy.then(() => producer.close()));
});

test('a bulk load over many partitions fills their batches for several turns, and its end sends them', async () => {
  const { broker, producer, run, send } = await simulate({ partitions: 1000, compression: 'none' });
  await run(send('first'));
  const turn = numbered(5000).map((value, index) => ({ value, partition: index % 1000 }));
  const load = async () => {
    const sends = [];
    for (let count = 0; count < 3; count++) {
      sends.push(producer.sendMany('t', turn));
      await producer.ready();
    }
    await Promise.all(sends);
  };
  await run(load());
  expect(batchesOf(broker).map((batch) => batch.recordCount)).toEqual([1, ...Array(1000).fill(15)]);
});

test('a fixed linger waits that long, unless the batch fills', async () => {
  const { broker, simulation, send } = await simulate({ lingerMs: 1000, batchBytes: 1000 });
  void send('a');
  await simulation.runFor(900);
  void send('b');
  expect(broker.values('t')).toEqual([]);
  await simulation.runFor(200);
  expect(broker.values('t')).toEqual(['a', 'b']);
  expect(await simulation.run(send('x'.repeat(1000)), 100)).toMatchObject({ offset: 2 });
});

test('requests keep to their limits, and partitions take turns', async () => {
  const limits = { maxInFlight: 3, maxRequestBytes: 4000, maxMessageBytes: 900 };
  const { broker, producer, run } = await simulate({ partitions: 12, compression: 'none', ...limits });
  broker.replyDelayMs = () => 50;
  const records = numbered(1200).map((_, index) => ({
    value: 'x'.repeat(90),
    partition: Math.floor(index / 100),
  }));
  await run(producer.sendMany('t', records));

  expect(broker.mostInFlight).toBe(3);
  expect(Math.max(...broker.requests.map((request) => request.sizeBytes))).toBeLessThanOrEqual(4000);
  expect(broker.requests[0].batches).toHaveLength(4);
  expect(
    new Set(
      batchesOf(broker)
        .slice(0, 12)
        .map((batch) => batch.partition),
    ).size,
  ).toBe(12);
});

test('a record that cannot fit a request names that limit', async () => {
  const { run, send } = await simulate({ maxRequestBytes: 2000 });
  expect((await run(send('x'.repeat(2000)))).message).toMatch(/too large.*maxRequestBytes \(2000\)/);
});

test('records without a key fill one batch at a time, and reach every partition', async () => {
  const { broker, producer, run } = await simulate({ partitions: 4, batchBytes: 1000 });
  const receipts = [
    ...(await run(
      producer.sendMany(
        't',
        numbered(600).map((value) => ({ value })),
      ),
    )),
  ];
  const switches = receipts.filter((each, index) => each.partition !== receipts[index - 1]?.partition);
  expect(switches).toHaveLength(batchesOf(broker).length);
  expect(new Set(switches.map((each) => each.partition)).size).toBe(4);
});

test.each(COMPRESSIONS)('%s is used only where it pays', async (compression) => {
  const { broker, simulation, run, send } = await simulate({ compression });
  const values = [Buffer.alloc(5000, 'a'), Buffer.alloc(200, 'a'), simulation.random.bytes(5000)];
  for (const value of values) await run(send(value));
  expect(batchesOf(broker).map((batch) => batch.attributes)).toEqual([
    COMPRESSIONS.indexOf(compression),
    0,
    0,
  ]);
  expect(broker.records('t').map((record) => record.value)).toEqual(values);
});

test('a record for each of 2,000 partitions fits a small buffer and one request', async () => {
  const { broker, producer, run, send } = await simulate({
    partitions: 2000,
    bufferBytes: 2 ** 21,
    overflowBytes: 0,
  });
  await run(send('first'));
  await run(
    producer.sendMany(
      't',
      numbered(2000).map((value, partition) => ({ value, partition })),
    ),
  );
  expect(broker.requests.map((request) => request.batches.length)).toEqual([1, 2000]);
});
