import { setTimeout as sleep } from 'node:timers/promises';
import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { SeededRandom } from '@tailrace/platform/simulated';
import { Producer } from '@tailrace/producer';
import { expect, test } from 'vitest';
import { startDev } from '../support/processes.js';

const KILLS = 6;
const PARTITIONS = 8;
const PRODUCERS = 3;

const textOf = (producer, count) => `${producer}:${count}:`.padEnd(20 + (count % 13) ** 3, '.');

/** Checks records as they come: offsets have no gap, and each producer's counts rise by one. */
class Checker {
  next = Array.from({ length: PARTITIONS }, () => ({ offset: 0, counts: Array(PRODUCERS).fill(0) }));

  async read(batches) {
    for await (const batch of batches) {
      for (const { partition, offset, value } of batch) {
        const next = this.next[partition];
        const producer = Number(value.toString('latin1', 0, 1));
        const expected = textOf(producer, next.counts[producer]++);
        if (offset !== next.offset++ || value.toString() !== expected) {
          throw new Error(
            `Partition ${partition} has ${value.subarray(0, 20)} at ${offset}, not ${expected.slice(0, 20)}`,
          );
        }
      }
    }
  }
}

test(
  'every acknowledged record is there exactly once and in order after kill -9 at random moments',
  async () => {
    const random = new SeededRandom(KILLS);
    let dev = await startDev();
    const brokers = dev.address;
    await using admin = new Admin({ brokers });
    await admin.createTopic({ name: 'orders', partitions: PARTITIONS, config: { 'segment.bytes': '2MiB' } });

    let killing = true;
    const acked = Array.from({ length: PARTITIONS }, () => Array(PRODUCERS).fill(0));
    const produce = async (id) => {
      await using producer = new Producer({ brokers, compression: ['none', 'lz4', 'gzip'][id] });
      const sent = Array(PARTITIONS).fill(0);
      const window = [];
      for (let turn = 0; killing; turn++) {
        const partition = turn % PARTITIONS;
        const records = Array.from({ length: 1 + (turn % 37) }, () => ({
          partition,
          value: textOf(id, sent[partition]++),
        }));
        const acknowledged = producer.sendMany('orders', records).then(() => {
          acked[partition][id] += records.length;
        });
        if (window.push(acknowledged) > 50) await window.shift();
      }
      await Promise.all(window);
    };
    const kill = async () => {
      // A client that has never reached a broker gives up quickly, as it should for a mistyped address.
      while (acked.flat().includes(0) || live.next[0].offset === 0) await sleep(10);
      for (let count = 0; count < KILLS; count++) {
        await sleep(random.fraction() * 1200);
        await dev.stop('SIGKILL');
        dev = await startDev({ port: dev.port, data: dev.data });
      }
      killing = false;
    };

    await using follower = new Consumer({ brokers, topics: ['orders'] });
    const live = new Checker();
    const done = new AbortController();
    const following = live.read(follower.batches({ signal: done.signal })).catch((error) => {
      if (error !== done.signal.reason) throw error;
    });
    await Promise.race([
      following,
      Promise.all([kill(), ...Array.from({ length: PRODUCERS }, (_, id) => produce(id))]),
    ]);
    done.abort();
    await following;
    await live.read(follower.batches({ untilEnd: true }));

    await dev.stop('SIGKILL');
    await startDev({ port: dev.port, data: dev.data });
    await using reader = new Consumer({ brokers, topics: ['orders'] });
    const stored = new Checker();
    await stored.read(reader.batches({ untilEnd: true }));
    expect(stored.next.map(({ counts }) => counts)).toEqual(acked);
    expect(live.next).toEqual(stored.next);
    expect(Math.min(...acked.flat())).toBeGreaterThan(0);
  },
  60_000 + KILLS * 10_000,
);
