import { decodeResponse } from '@tailrace/kafka-protocol';
import { AccessUpdate, DataCalls } from '@tailrace/rpc';
import { AccessView, SERVICE } from '@tailrace/security';
import { describe, expect, test } from 'vitest';
import { connect as connectAsKafka, VERSION } from '../../kafka/session.fixture.js';
import { batchOf, ShardRig } from '../shard.fixture.js';
import { Ledger, newLedgerMemory } from './ledger.js';
import { Meter } from './meter.js';

describe('a meter', () => {
  const clock = { now: () => 1e12, monotonic: () => 0 };
  const user = (name) => ({ kind: 'user', name, id: name });

  /** Each meter is on a shard of its own. */
  function broker() {
    const access = new AccessView();
    const memory = newLedgerMemory();
    return {
      set: (subject, inBytesPerSecond) =>
        access.apply(AccessUpdate.fromPartial({ quotas: [{ subject, inBytesPerSecond }] }), false),
      meter: (principal, clientId, direction = 'inBytesPerSecond') =>
        new Meter({ access, clock, ledger: new Ledger(memory, clock) }, { principal, clientId }, direction),
    };
  }

  test("takes the first quota in Kafka's order", () => {
    const { set, meter } = broker();
    const subjects = [
      { user: 'ann', clientId: 'app' },
      { user: 'ann', clientId: '' },
      { user: 'ann' },
      { user: '', clientId: 'app' },
      { user: '', clientId: '' },
      { user: '' },
      { clientId: 'app' },
      { clientId: '' },
    ];
    for (const [index, subject] of subjects.entries()) set(subject, index + 1);
    const ann = meter(user('ann'), 'app');
    expect(meter(SERVICE, 'app').stepBytes).toBe(Infinity);
    expect(meter(user('ann'), 'app', 'outBytesPerSecond').stepBytes).toBe(Infinity);
    for (const [index, subject] of subjects.entries()) {
      expect(ann.stepBytes).toBe(index + 1);
      set(subject, undefined);
    }
    expect(ann.stepBytes).toBe(Infinity);
  });

  test.each([
    [{ user: '' }, [4000, 4000, 0]],
    [{ clientId: '' }, [4000, 0, 4000]],
    [{ user: '', clientId: '' }, [4000, 0, 0]],
  ])('under %o shares its debt with the same subject on other shards', (subject, waitsMs) => {
    const { set, meter } = broker();
    set(subject, 1000);
    meter(user('ann'), 'app').charge(5000);
    const others = [meter(user('ann'), 'app'), meter(user('ann'), 'other'), meter(user('bob'), 'app')];
    expect(others.map(({ waitMs }) => waitMs)).toEqual(waitsMs);
  });
});

describe('a shard', () => {
  const BATCH = batchOf(50_000);

  async function start(rates) {
    const rig = await ShardRig.start();
    const setQuota = (changed) =>
      rig.apply({ access: { quotas: [{ subject: { clientId: '' }, ...changed }] } });
    await setQuota(rates);
    return { rig, setQuota };
  }

  test('slows producers together, with no timeout and no memory held, until the quota goes', async () => {
    const { rig, setQuota } = await start({ inBytesPerSecond: 10_000 });
    const clients = [await rig.connect(2000), await rig.connect(2000)];
    let acknowledged = 0;
    for (const { produce } of clients)
      for (let count = 0; count < 10; count++) void produce([BATCH]).then(() => acknowledged++);
    await rig.simulation.runFor(32_000);
    expect(acknowledged).toBeGreaterThanOrEqual(7);
    expect(acknowledged).toBeLessThanOrEqual(8);
    expect(rig.shard.budget.usedBytes).toBe(0);
    await rig.run((await rig.connect(200)).connection.call(DataCalls.producerId, {}));

    await setQuota({});
    await rig.simulation.runFor(2000);
    expect(acknowledged).toBe(20);
  });

  test('slows a subscription, which still answers', async () => {
    const { rig, setQuota } = await start({ outBytesPerSecond: 10_000 });
    const { produce, subscribe, grant, frames } = await rig.connect(2000);
    await rig.run(produce(Array(20).fill(BATCH)));
    await subscribe([0]);
    grant(1e9);
    await rig.simulation.runFor(32_000);
    expect(frames.flat().at(-1).endOffset).toBe(7);
    await setQuota({ outBytesPerSecond: 1e9 });
    await rig.simulation.runFor(2000);
    expect(frames.flat().at(-1).endOffset).toBe(20);
  });

  test("tells Kafka's clients how long they are slowed", async () => {
    const { rig } = await start({ inBytesPerSecond: 10_000, outBytesPerSecond: 10_000 });
    const [producer, consumer] = [await connectAsKafka(rig), await connectAsKafka(rig)];
    const responses = ({ replies }, name) =>
      replies.map((reply) => decodeResponse(name, VERSION, reply).response);
    for (let count = 0; count < 10; count++) producer.produce(BATCH);
    await rig.simulation.runFor(12_000);
    expect(
      responses(producer, 'Produce').map(({ throttleTimeMs }) => Math.round(throttleTimeMs / 1000)),
    ).toEqual([4, 5, 5]);

    consumer.fetch(0);
    consumer.fetch(1);
    await rig.simulation.runFor(1000);
    const [first, second] = responses(consumer, 'Fetch');
    expect(first.responses[0].partitions[0].records.length).toBe(BATCH.length);
    expect(second.responses[0].partitions[0].records.length).toBe(0);
    expect(second.throttleTimeMs).toBeGreaterThan(0);
  });
});
