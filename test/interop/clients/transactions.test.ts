// What involves only Kafka's clients is put to a real Kafka too, so what passes on Tailrace is what they do there.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Producer } from '@tailrace/producer';
import { isMarker } from '@tailrace/records';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { type Kafka, startKafka } from '../harness/kafka.js';
import { openLab } from '../harness/lab.js';
import { startTailrace, type Tailrace } from '../harness/tailrace.js';
import { ask, describeTransaction, storedBatches } from '../harness/wire.js';
import { CLIENTS } from './clients.js';
import { Driver, type Isolation, type Member, type Received, type Transact } from './driver.js';
import { eventually, readNatively, transactNatively } from './native.js';
import { record } from './samples.js';

const FENCED = /fenced|old epoch|newer (instance|producer)|has taken over/i;
const TIMED_OUT = new RegExp(`${FENCED.source}|invalid state`, 'i');
const SHORT_TIMEOUT_MS = 5000;
const KAFKA_SETTINGS = {
  'group.initial.rebalance.delay.ms': 0,
  'transaction.abort.timed.out.transaction.cleanup.interval.ms': 500,
};

let cluster: Tailrace | Kafka;

/** Records for partition 0. The first word of each value is its key. */
const lines = (...values: string[]) =>
  values.map((value) => ({ ...record(value.split(' ')[0], value), partition: 0 }));
const inBoth = (value: string) => [0, 1].map((partition) => ({ ...record(value, value), partition }));
const valuesOf = (records: Received[]) =>
  records.toSorted((a, b) => a.partition - b.partition).map(({ value }) => `${value}`);

async function createTopic(numPartitions = 1): Promise<string> {
  const name = randomUUID();
  const topics = [{ name, numPartitions, replicationFactor: 1 }];
  expect(await ask(cluster.address, 'CreateTopics', { topics, timeoutMs: 30_000 })).toMatchObject({
    topics: [{ errorCode: 0 }],
  });
  // Kafka acknowledges a topic before its broker has it.
  await eventually(() => storedBatches(cluster.address, name, numPartitions - 1));
  return name;
}

/** Waits for as many records as are expected. Each log ends in one of them, so any that should not be read would show. */
async function expectRead(member: Member, values: string[]) {
  await eventually(() => expect(member.records.length).toBeGreaterThanOrEqual(values.length));
  expect({ values: valuesOf(member.records), errors: member.errors }).toEqual({ values, errors: [] });
}

const HISTORY = {
  uncommitted: ['a 1', 'b 1', 'a aborted', 'b 2', 'c aborted', 'd 1', 'b aborted', 'e 1'],
  committed: ['a 1', 'b 1', 'b 2', 'd 1', 'e 1'],
  compacted: ['a 1', 'b 2', 'd 1', 'e 1'],
};

/** Transactions that overlap, with aborted records that are the last of their keys. */
async function writeHistory(topic: string, first: Transact, second: Transact, abortsLast: Transact) {
  await first('commit', (send) => send(topic, lines('a 1', 'b 1')));
  await first('abort', async (send) => {
    await send(topic, lines('a aborted'));
    await second('commit', (send) => send(topic, lines('b 2')));
    await send(topic, lines('c aborted'));
  });
  await first('commit', (send) => send(topic, lines('d 1')));
  await abortsLast('abort', (send) => send(topic, lines('b aborted')));
  await second('commit', (send) => send(topic, lines('e 1')));
}

describe.each([
  ['Tailrace', () => startTailrace({ shards: 2 })],
  ['Kafka', () => startKafka(KAFKA_SETTINGS)],
])('on %s', (product, start) => {
  beforeAll(async () => {
    cluster = await start();
    return cluster.close;
  });

  describe.concurrent.each(CLIENTS.map((client) => [client.name, client]))('%s', (_, client) => {
    let driver: Driver;
    beforeAll(async () => {
      driver = await Driver.open(client, cluster.address);
      return () => driver.close();
    });
    beforeEach((context) => driver.showLogIfFails(context));

    const read = (topic: string, isolation: Isolation) => driver.join(randomUUID(), topic, isolation);
    const produce = async (topic: string, records) =>
      expect(await driver.produce(topic, records)).toEqual(records.map(() => null));

    /** As this client reads it, and on Tailrace as our consumer does too. */
    async function expectLog(topic: string, isolation: Isolation, values: string[]) {
      await expectRead(await read(topic, isolation), values);
      if (product === 'Tailrace')
        expect(valuesOf(await readNatively(cluster, topic, { isolation }))).toEqual(values);
    }

    async function expectHistory(topic: string, first: Transact, second: Transact) {
      await writeHistory(topic, first, second, client.readsOneAbortPerProducer ? second : first);
      await expectLog(topic, 'committed', HISTORY.committed);
      await expectLog(topic, 'uncommitted', HISTORY.uncommitted);
      if (product !== 'Tailrace') return;

      const config = { 'cleanup.policy': 'compact', 'max.compaction.lag.ms': '100ms' };
      await cluster.admin.alterTopic(topic, { config });
      await eventually(async () =>
        expect(valuesOf(await readNatively(cluster, topic, { isolation: 'uncommitted' }))).toEqual(
          HISTORY.compacted,
        ),
      );
      await expectLog(topic, 'committed', HISTORY.compacted);

      await cluster.admin.alterTopic(topic, { config: { 'delete.retention.ms': '1ms' } });
      // Each producer's last marker stays.
      await eventually(async () =>
        expect((await storedBatches(cluster.address, topic, 0)).filter(isMarker)).toHaveLength(2),
      );
      await expectLog(topic, 'committed', HISTORY.compacted);
    }

    async function expectFencing(replaced: Transact, successor: Transact) {
      const topic = await createTopic();
      let wasReplaced = false;
      const committing = replaced('commit', async (send) => {
        await send(topic, lines('replaced'));
        await successor('commit', (send) => send(topic, lines('successor')));
        wasReplaced = true;
      });
      await expect(committing).rejects.toThrow(FENCED);
      expect(wasReplaced).toBe(true);
      await successor('commit', (send) => send(topic, lines('last')));
      await expectLog(topic, 'committed', ['successor', 'last']);
    }

    const ours = (transactionalId: string) => new Producer({ brokers: cluster.address, transactionalId });

    if (product === 'Tailrace') {
      test("reads our producer's transactions, before and after compaction", async () => {
        await using first = ours(randomUUID());
        await using second = ours(randomUUID());
        await expectHistory(await createTopic(), transactNatively(first), transactNatively(second));
      });
    }

    if (client.name === 'kcat') {
      test('commits when its input ends, and aborts when it is interrupted', async () => {
        const topic = await createTopic();
        await using lab = await openLab();
        const command = ['kcat', '-b', cluster.address, '-P', '-t', topic, '-X', `transactional.id=${topic}`];
        const uncommitted = await read(topic, 'uncommitted');
        const interrupted = lab.start({ name: 'kcat', command });
        // It reads whole blocks of 1 KiB, and would die of a part of one that came after the signal.
        interrupted.child.stdin.write('aborted\n'.repeat(128));
        await eventually(() => expect(valuesOf(uncommitted.records)).toContain('aborted'));
        const stopped = interrupted.stop('SIGINT');
        interrupted.child.stdin.end();
        await stopped;
        await eventually(async () =>
          expect(await describeTransaction(cluster.address, topic)).toMatchObject({
            transactionState: 'CompleteAbort',
          }),
        );

        const { child } = lab.start({ name: 'kcat', command });
        child.stdin.end('one\ntwo\n');
        expect(await once(child, 'close')).toEqual([0, null]);
        await expectLog(topic, 'committed', ['one', 'two']);
      });
    }

    if (!client.transactions) return;
    test('commits and aborts across partitions and topics, and nothing is read past an open transaction', async () => {
      const topics = [await createTopic(2), await createTopic(2)];
      const toAll = async (send, value: string) => {
        for (const topic of topics) await send(topic, inBoth(value));
      };
      const twice = (...values: string[]) => [...values, ...values];
      const transact = driver.transactional(randomUUID());
      await transact('abort', (send) => toAll(send, 'aborted'));
      await toAll(produce, 'before');

      let readers: Member[];
      await transact('commit', async (send) => {
        await toAll(send, 'inside');
        await toAll(produce, 'after');
        readers = await Promise.all(topics.map((topic) => read(topic, 'committed')));
        await expectLog(topics[0], 'uncommitted', twice('aborted', 'before', 'inside', 'after'));
        for (const reader of readers) await expectRead(reader, twice('before'));
      });
      for (const reader of readers) await expectRead(reader, twice('before', 'inside', 'after'));
    });

    test('writes transactions that overlap', async () => {
      const topic = await createTopic();
      await expectHistory(topic, driver.transactional(randomUUID()), driver.transactional(randomUUID()));
    });

    test(`uses the ${client.transactions} protocol`, async () => {
      const topic = await createTopic();
      const transact = driver.transactional(randomUUID());
      for (const outcome of ['commit', 'abort', 'commit'] as const) {
        await transact(outcome, (send) => send(topic, lines(outcome)));
      }
      const batches = await eventually(async () => {
        const batches = await storedBatches(cluster.address, topic, 0);
        expect(batches.map(isMarker)).toEqual([false, true, false, true, false, true]);
        return batches;
      });
      // In the newer one each marker starts an epoch, and sequences start again in it.
      expect({
        epochs: batches.map(({ producerEpoch }) => producerEpoch - batches[0].producerEpoch),
        sequences: [0, 2, 4].map((index) => batches[index].baseSequence),
      }).toEqual(
        client.transactions === 'newer'
          ? { epochs: [0, 1, 1, 2, 2, 3], sequences: [0, 0, 0] }
          : { epochs: [0, 0, 0, 0, 0, 0], sequences: [0, 1, 2] },
      );
    });

    test("moves a group's offsets with a commit, and not with an abort", async () => {
      const [topic, to] = [await createTopic(2), await createTopic()];
      const relay = { transactionalId: randomUUID(), group: randomUUID(), topic, to, count: 2 };
      await produce(topic, inBoth('first'));
      await driver.relay('abort', relay);
      await driver.relay('commit', relay);
      await produce(topic, inBoth('second'));
      await driver.relay('commit', relay);
      await expectLog(to, 'committed', ['first', 'first', 'second', 'second']);
      if (product !== 'Tailrace') return;

      await produce(topic, inBoth('third'));
      expect(valuesOf(await readNatively(cluster, topic, { group: relay.group }))).toEqual([
        'third',
        'third',
      ]);
    });

    test('is fenced by a second producer with its id', async () => {
      const id = randomUUID();
      await expectFencing(driver.transactional(id), driver.transactional(id));
    });

    test('cannot commit a transaction that has timed out', async () => {
      const [topic, id] = [await createTopic(), randomUUID()];
      let wasAborted = false;
      const committing = driver.transactional(id, SHORT_TIMEOUT_MS)('commit', async (send) => {
        await send(topic, lines('late'));
        await produce(topic, lines('behind'));
        await expectLog(topic, 'committed', ['behind']);
        wasAborted = true;
      });
      await expect(committing).rejects.toThrow(TIMED_OUT);
      expect(wasAborted).toBe(true);
      await driver.transactional(id)('commit', (send) => send(topic, lines('next')));
      await expectLog(topic, 'committed', ['behind', 'next']);
    });

    if (product !== 'Tailrace') return;
    test('fences our producer, and is fenced by it', async () => {
      const [firstId, secondId] = [randomUUID(), randomUUID()];
      await using replaced = ours(firstId);
      await using successor = ours(secondId);
      await expectFencing(transactNatively(replaced), driver.transactional(firstId));
      await expectFencing(driver.transactional(secondId), transactNatively(successor));
    });
  });
});
