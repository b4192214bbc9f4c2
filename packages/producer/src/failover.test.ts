import { sleep } from '@tailrace/platform';
import { expect, test } from 'vitest';
import { numbered, simulate } from './model-broker.fixture.js';

async function twoBrokers(options = {}) {
  const world = await simulate(options);
  await world.run(world.broker.listen(world.simulation.machine('peer').start(), 'peer'));
  return world;
}

const FAULTS = {
  killed: { strike: ({ first }) => first.kill(), electionMs: 350 },
  frozen: { strike: ({ first }) => first.pause(), electionMs: 3000 },
  'without power': { strike: ({ server }) => server.powerCut(), electionMs: 3000 },
};

test.each(Object.keys(FAULTS).flatMap((fault) => [1, 2, 3].map((seed) => [fault, seed])))(
  'writes follow an election at once, each written once and in order, when the leader is %s (seed %i)',
  async (fault, seed) => {
    const world = await twoBrokers({ seed, batchBytes: 100 });
    const { broker, simulation, run, send } = world;
    broker.replyDelayMs = () => 30;
    const sends = [];
    for (const value of numbered(100)) {
      sends.push(send(value));
      if (value === '50') FAULTS[fault].strike(world);
      await run(sleep(simulation.clock, 3));
    }
    await simulation.runFor(FAULTS[fault].electionMs - 150);
    broker.elect(1);
    const receipts = await simulation.run(Promise.all(sends), 500);
    expect(receipts.map(({ offset }) => String(offset))).toEqual(numbered(100));
    expect(broker.values('t')).toEqual(numbered(100));
  },
);

test('a connection attempt to a frozen leader is left for its successor', async () => {
  const { broker, first, simulation, send } = await twoBrokers({
    brokers: 'broker:9092,peer:9092',
    connectTimeoutMs: 20_000,
  });
  first.pause();
  const sent = send('a');
  await simulation.runFor(2000);
  broker.elect(1);
  expect(await simulation.run(sent, 500)).toMatchObject({ offset: 0 });
});

test('a slow leader is not sent anything twice', async () => {
  const { broker, run, send } = await twoBrokers({ partitions: 2 });
  broker.replyDelayMs = () => 20_000;
  await run(Promise.all([send('a', { partition: 0 }), send('b', { partition: 1 })]));
  expect(broker.requests).toHaveLength(1);
});

test('a long outage costs few requests', async () => {
  const { broker, simulation, send } = await twoBrokers();
  broker.hasLeaders = false;
  void send('a');
  await simulation.runFor(10_000);
  const before = broker.metadataRequestCount;
  await simulation.runFor(60_000);
  expect(broker.metadataRequestCount - before).toBeLessThan(120);
});

test.each([
  [{ refuse: 'NOT_ENOUGH_REPLICAS' }, false],
  [{ hide: 'NOT_COMMITTED' }, true],
])(
  'after %o, a record that times out under a later leader may have been written: %s',
  async (fault, expected) => {
    const { broker, simulation, run, send } = await twoBrokers({ deliveryTimeoutMs: 10_000 });
    broker.fault = () => (broker.requests.length === 1 ? fault : { refuse: 'NOT_ENOUGH_REPLICAS' });
    const sent = send('a');
    await simulation.runFor(5000);
    broker.hasLeaders = false;
    await simulation.runFor(2000);
    broker.elect(1);
    expect(await run(sent)).toMatchObject({ code: 'TIMEOUT', mayHaveBeenWritten: expected });
  },
);

test("under acks 'leader', writes go on when the new leader lacks an acknowledged batch", async () => {
  const { broker, first, run, send } = await twoBrokers({ acks: 'leader' });
  await run(send('lost'));
  first.pause();
  const sent = send('in doubt');
  broker.records('t').length = 0;
  broker.forgetProducers('t');
  broker.elect(1);
  expect(await run(sent)).toMatchObject({ offset: 0 });
  expect(broker.values('t')).toEqual(['in doubt']);
});

test('a partition that waits for a follower stops holding up those that share its requests', async () => {
  const { broker, simulation, run, send } = await twoBrokers({ partitions: 2, batchBytes: 1 });
  broker.lagging.add(0);
  broker.replyDelayMs = (batches) => (batches.some(({ partition }) => partition === 0) ? 20_000 : 1);
  const sendAll = (partition) => Promise.all(numbered(20).map((value) => send(value, { partition })));
  const [stuck, free] = [sendAll(0), sendAll(1)];
  await simulation.run(free, 1500);
  expect(await simulation.run(send('later', { partition: 1 }), 100)).toMatchObject({ offset: 20 });
  broker.replyDelayMs = () => 1;
  await run(stuck);
  expect([broker.values('t', 0), broker.values('t', 1)]).toEqual([numbered(20), [...numbered(20), 'later']]);
});

test('a partition that has long been refused neither slows the retries of another nor gets keyless records', async () => {
  const { broker, simulation, send } = await twoBrokers({ partitions: 2 });
  const refusal = { refuse: 'NOT_ENOUGH_REPLICAS' };
  let isRefusing = false;
  broker.fault = ({ partition }) => (partition === 0 || isRefusing) && refusal;
  void send('stuck', { partition: 0 });
  await simulation.runFor(20_000);
  for (const value of numbered(10)) {
    isRefusing = true;
    const sent = send(value);
    await simulation.runFor(50);
    isRefusing = false;
    expect(await simulation.run(sent, 150)).toMatchObject({ partition: 1 });
  }
});

test('a new partition can be named at once, and soon gets keyless records unasked', async () => {
  const { broker, producer, simulation, run, send } = await twoBrokers();
  await run(send('first'));
  broker.addPartition('t');
  expect(await run(Promise.all(numbered(3).map((value) => send(value, { partition: 1 }))))).toMatchObject(
    [0, 1, 2].map((offset) => ({ partition: 1, offset })),
  );
  broker.addPartition('t');
  await simulation.runFor(6000);
  for (const value of numbered(3)) await run(send(value));
  expect(broker.values('t', 2)).toHaveLength(1);
  await run(producer.close());
});
