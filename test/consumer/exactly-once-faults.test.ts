import { Consumer } from '@tailrace/consumer';
import { TransactionState } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { createTopic } from '../simulation/src/cluster/operator.js';
import { simulated } from './simulated-group.fixture.js';
import { outcomeOf, range } from './topics.fixture.js';

const PARTITIONS = 2;
const { TRANSACTION_STATE_OPEN: OPEN, TRANSACTION_STATE_COMMITTING: COMMITTING } = TransactionState;
/** Just after a record has been handled, and in two states of its transaction. */
const MOMENTS = [undefined, OPEN, COMMITTING];

/** Workers that copy each record of `log` to the same partition of `out`. */
const copying = (story) =>
  simulated(PARTITIONS, async (stage) => {
    const { cluster, client, member, write, committed } = stage;
    await createTopic(cluster, 'out', PARTITIONS, {});
    const events = [];
    const log = (fields) => events.push(fields);
    let onHandled = () => {};
    let writtenCount = 0;
    const seen = new Set();
    const keyOf = ({ producer }) => `${producer.producerId}/${producer.epoch}`;

    async function read(isolation) {
      await using reader = new Consumer({ ...client, topics: ['out'], isolation });
      return (await outcomeOf(reader.batches({ untilEnd: true }))).records;
    }

    /** Slow disks make each state last long enough to be seen. */
    async function reach(state) {
      const setLatency = (latencyMs) => {
        for (const { machine } of cluster.brokers) machine.drive.latencyMs = latencyMs;
      };
      setLatency(50);
      for (;;) {
        const { transactions } = await cluster.admin.listTransactions({ unfinished: true });
        const found = transactions.find((each) => each.state === state && !seen.has(keyOf(each)));
        if (found) {
          seen.add(keyOf(found));
          setLatency(0.3);
          return found.producer.transactionalId;
        }
      }
    }

    await story({
      ...stage,
      rewinds: () => events.filter(({ event }) => event === 'rewind').map(({ code }) => code),
      abortedCount: async () => (await read('uncommitted')).length - (await read('committed')).length,
      worker(options = {}, runOptions = {}) {
        const worker = member({ logger: { debug: log, info: log, warn: log, error: log }, ...options });
        const copy = ({ partition, value }, { send }) => {
          send({ topic: 'out', partition, value });
          onHandled();
        };
        const ended = worker.consumer.run(copy, { exactlyOnce: true, ...runOptions }).catch((error) => error);
        return { ...worker, ended };
      },
      /** Writes more input, and resolves once some has been handled and its transaction is in that state. */
      async feed(state) {
        const handled = new Promise((resolve) => {
          onHandled = resolve;
        });
        writtenCount += 3;
        void write(3);
        await handled;
        return state && reach(state);
      },
      async expectExact() {
        const output = await read('committed');
        for (const partition of range(0, PARTITIONS)) {
          const values = output
            .filter((each) => each.partition === partition)
            .map(({ value }) => Number(value));
          expect(values).toEqual(range(0, writtenCount));
        }
        expect(await committed()).toEqual(Array(PARTITIONS).fill(writtenCount));
      },
    });
  });

/** A worker whose first transaction is behind it, so that the next takes only a few round trips. */
async function warm({ worker, feed, wait }, ...options) {
  const started = worker(...options);
  await feed();
  await wait(1000);
  return started;
}

function cutOff({ machine }, { cluster }) {
  const heals = cluster.brokers.map((broker) => machine.partitionTo(broker.machine));
  return () => {
    for (const heal of heals) heal();
  };
}

test('a worker killed at any moment of a transaction leaves exact output', () =>
  copying(async (stage) => {
    for (const moment of MOMENTS) {
      const { process } = await warm(stage, { sessionTimeoutMs: 3000 });
      await stage.feed(moment);
      process.kill();
    }
    stage.worker();
    await stage.wait(30_000);
    await stage.expectExact();
    expect(await stage.abortedCount()).toBeGreaterThan(0);
  }));

test('a zombie that wakes after its partitions have moved commits nothing', () =>
  copying(async (stage) => {
    const options = { sessionTimeoutMs: 3000 };
    let zombie = await warm(stage, options);
    for (const moment of MOMENTS) {
      await stage.feed(moment);
      zombie.process.pause();
      const successor = stage.worker(options);
      await stage.wait(5000);
      zombie.process.resume();
      await stage.wait(2000);
      await stage.expectExact();
      await zombie.consumer.close();
      expect(await zombie.ended).toBeUndefined();
      zombie = successor;
      await stage.feed();
      await stage.wait(500);
    }
    expect(await stage.abortedCount()).toBeGreaterThan(0);
  }));

test('members that join and close in mid-transaction hand over without an abort', () =>
  copying(async (stage) => {
    let leaver = await warm(stage);
    for (const moment of MOMENTS) {
      const fed = stage.feed(moment);
      const joiner = stage.worker();
      await fed;
      await stage.wait(1000);
      await stage.feed(moment);
      await leaver.consumer.close();
      leaver = joiner;
      await stage.wait(1000);
    }
    await stage.expectExact();
    expect(await stage.abortedCount()).toBe(0);
  }));

test.each([undefined, 'static'])(
  'after an abort or an unknown outcome, a member with the instanceId %s goes back to the commits',
  (instanceId) =>
    copying(async (stage) => {
      const worker = await warm(stage, { instanceId, sessionTimeoutMs: 120_000, retryTimeoutMs: 300_000 });
      for (const moment of [OPEN, COMMITTING]) {
        await stage.feed(moment);
        const heal = cutOff(worker, stage);
        await stage.wait(45_000);
        heal();
        await stage.wait(20_000);
        await stage.expectExact();
      }
      expect(stage.rewinds()).toContain('COMMIT_UNKNOWN');
      expect(await stage.abortedCount()).toBeGreaterThan(0);
    }),
);

test('an untilEnd run whose last transaction is aborted does not resolve until the output has committed', () =>
  copying(async (stage) => {
    const fed = stage.feed(OPEN);
    await stage.wait(500);
    const { process, ended } = stage.worker({}, { untilEnd: true });
    const transactionalId = await fed;
    process.pause();
    await stage.cluster.admin.abortTransaction({ transactionalId });
    process.resume();
    expect(await ended).toBeUndefined();
    await stage.expectExact();
    expect(stage.rewinds()).toContain('TRANSACTION_ABORTED');
  }));

test('transactions that keep failing stop the run, with nothing committed', () =>
  copying(async (stage) => {
    await stage.cluster.admin.alterTopic({
      name: 'out',
      setConfig: { 'min.insync.replicas': '3' },
      resetConfig: [],
    });
    stage.cluster.broker(1).machine.powerCut();
    await stage.wait(20_000);
    await stage.write(1);
    const error = await stage.worker({ retryTimeoutMs: 10_000 }).ended;
    expect(error.message).toMatch(/^No transaction of run has committed for 10000 ms/);
    expect(await stage.committed()).toEqual([]);
  }));
