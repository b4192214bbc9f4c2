import { dirname } from 'node:path';
import { fromWireError } from '@tailrace/errors';
import { SeededRandom } from '@tailrace/platform/simulated';
import { buildBatch, readBatchHeader, readRecords, sealBatch } from '@tailrace/records';
import { DataCalls } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { Trio } from './trio.fixture.js';

const SEEDS = Number(process.env.TAILRACE_TEST_SEEDS ?? 4);
const CONFIG = {
  'cleanup.policy': 'compact',
  'segment.bytes': '4096',
  'max.compaction.lag.ms': '1000',
  'delete.retention.ms': '1000',
};
/** Time for a replica to compact, to hear that all have, and to return for the tombstones. */
const SETTLE_MS = 20_000;

const placesOf = (ids) => ids.map((brokerId) => ({ brokerId, shard: 0 }));

/** A compacted partition on three brokers, its controller, and all that it has acknowledged. */
class Table {
  history = [];
  running = new Set([1, 2, 3]);
  #sequence = 0;

  static async start() {
    return Object.assign(new Table(), { trio: await Trio.start({}, CONFIG) });
  }

  /** The newest record of each key that has not been deleted. */
  get live() {
    const latest = new Map(this.history.map((record) => [record.key, record]));
    return this.history.filter((record) => latest.get(record.key) === record && record.value !== null);
  }

  async write(entries, compression = 'none') {
    const { simulation, brokers, state } = this.trio;
    const records = entries.map(([key, value], index) => ({
      offset: this.history.length + index,
      key,
      value,
    }));
    const batch = buildBatch(records, { compression, producerId: 5, baseSequence: this.#sequence });
    const { produce, connection } = await brokers[state.leader].connect();
    expect(await simulation.run(produce([batch], state))).toEqual([this.history.length]);
    connection.close();
    this.#sequence += records.length;
    this.history.push(...records);
  }

  change(state) {
    return this.trio.change(state, [...this.running]);
  }

  elect(leader, state = {}) {
    return this.change({ leader, leaderEpoch: this.trio.state.leaderEpoch + 1, ...state });
  }

  async crash(id) {
    this.trio.brokers[id].machine.powerCut();
    this.running.delete(id);
    const inSync = this.trio.state.inSync.filter((other) => other !== id);
    await (this.trio.state.leader === id ? this.elect(inSync[0], { inSync }) : this.change({ inSync }));
  }

  async restart(id) {
    await this.trio.restart(id);
    this.running.add(id);
    await this.change({});
  }

  /** Lets time pass, and grants what the leader asks. */
  async wait(durationMs) {
    const { trio } = this;
    for (let leftMs = durationMs; leftMs > 0; leftMs -= 1000) {
      await trio.simulation.runFor(Math.min(leftMs, 1000));
      const { leader, partitionEpoch, inSync } = trio.state;
      const asked = trio.lastReport(leader)?.inSyncChanges[0];
      if (asked?.partitionEpoch !== partitionEpoch) continue;
      await this.change({ inSync: [...inSync, ...asked.add.map(({ brokerId }) => brokerId)] });
    }
  }

  /** Returns as the broker begins this operation on a compacted segment, or after a while without one. */
  untilCompacting(id, operation) {
    const { machine, clientProcess } = this.trio.brokers[id];
    return this.trio.simulation.run(
      new Promise((resolve) => {
        machine.drive.when((call) => call.operation === operation && /\.\d+\.log$/.test(call.path), resolve);
        clientProcess.clock.after(5000, resolve);
      }),
    );
  }

  /** The records in a broker's files. */
  stored(id) {
    const records = [];
    for (const path of this.trio.segments(id)) {
      for (let bytes = this.trio.brokers[id].machine.drive.readFile(path); bytes.length > 0; ) {
        const { sizeBytes } = readBatchHeader(bytes);
        records.push(...readRecords(bytes.subarray(0, sizeBytes)));
        bytes = bytes.subarray(sizeBytes);
      }
    }
    return records.map(({ offset, key, value }) => ({
      offset,
      key: String(key),
      value: value && String(value),
    }));
  }

  /** Every replica ends with exactly the live records: no older value, and no tombstone. */
  async expectToSettle() {
    await this.wait(2 * SETTLE_MS);
    expect(this.trio.state.inSync.toSorted()).toEqual([1, 2, 3]);
    for (const id of [1, 2, 3]) {
      expect(this.stored(id), `broker ${id}`).toEqual(this.live);
      expect(this.trio.brokers[id].failures).toEqual([]);
    }
    expect(this.live.length).toBeLessThan(this.history.length);
  }
}

/** Broker 3 holds two values, and is away while the first is deleted. */
async function afterMissedDeletion() {
  const table = await Table.start();
  await table.write([
    ['gone', '1'],
    ['kept', '2'],
  ]);
  await table.wait(SETTLE_MS);
  await table.crash(3);
  await table.write([['gone', null]]);
  return table;
}

test('a tombstone waits for a replica that is away, through a change of leader', async () => {
  const table = await afterMissedDeletion();
  await table.wait(SETTLE_MS);
  await table.elect(2);
  await table.wait(SETTLE_MS);
  for (const id of [1, 2]) expect(table.stored(id)).toEqual(table.history.slice(1));
  await table.restart(3);
  await table.expectToSettle();
});

test('a replica that was unassigned while it was away copies the partition afresh', async () => {
  const table = await afterMissedDeletion();
  await table.change({ replicas: placesOf([1, 2]) });
  await table.wait(SETTLE_MS);
  expect(table.stored(1)).toEqual(table.live);
  await table.change({ replicas: placesOf([1, 2, 3]) });
  await table.restart(3);
  await table.expectToSettle();
});

test('a follower whose log ends inside a hole goes on from there', async () => {
  const table = await Table.start();
  for (let count = 0; count < 30; count++) {
    if (count === 10) await table.crash(3);
    await table.write([['a', `${count}`]]);
  }
  await table.wait(SETTLE_MS);
  await table.restart(3);
  const folder = dirname(table.trio.segments(3)[0]);
  await table.expectToSettle();
  expect(table.trio.segments(3).map(dirname)).toEqual([folder]);
});

test('a replica that compacted records which a forced election lost copies the partition afresh', async () => {
  const table = await Table.start();
  await table.write([
    ['a', 'old'],
    ['b', 'old'],
  ]);
  await table.wait(2000);
  await table.crash(3);
  await table.write([['a', 'lost']]);
  await table.wait(SETTLE_MS);
  await table.trio.restart(3);
  table.running.add(3);
  await table.elect(3, { inSync: [3] });
  table.history.pop();
  await table.wait(5000);
  for (const id of [1, 2]) expect(table.stored(id)).toEqual(table.history);
});

test('a malformed batch fails the time look-ups that need it, and harms no replica', async () => {
  const trio = await Trio.start();
  const { simulation, brokers, state } = trio;
  const at = (timestamp) => buildBatch([{ key: 'a', value: 'b', timestamp }], { compression: 'none' });
  const malformed = at(20);
  // Marked as gzip, which it is not.
  malformed.writeInt16BE(1, 21);
  const { produce, connection } = await brokers[1].connect();
  await simulation.run(produce([at(10), sealBatch(malformed), at(30), at(40)]));
  const lookUp = async (timestamp) => {
    const call = connection.call(DataCalls.offsets, {
      partitions: [{ ...state, timestamp, startOnly: false }],
    });
    const [{ failure, offsetAtTime }] = (await simulation.run(call)).partitions;
    return failure ? fromWireError(failure) : offsetAtTime;
  };
  const refusal = { code: 'INVALID_BATCH', message: expect.stringContaining('offset 1 of orders/0') };
  expect([await lookUp(5), await lookUp(15), await lookUp(25)]).toMatchObject([0, refusal, 2]);

  trio.config = CONFIG;
  await trio.change({});
  await simulation.runFor(SETTLE_MS);
  expect([await lookUp(5), await lookUp(25)]).toMatchObject([refusal, 3]);
  for (const { logged, failures } of Object.values(brokers)) expect([logged, failures]).toEqual([[], []]);
});

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  'every replica matches a plain map after random writes, deletes, crashes and long absences, seed %i',
  async (seed) => {
    const random = new SeededRandom(seed);
    const table = await Table.start();
    const { state, brokers } = table.trio;
    for (let step = 0; step < 200; step++) {
      const roll = random.fraction();
      const away = [1, 2, 3].find((id) => !table.running.has(id));
      if (roll < 0.7) {
        const entries = Array.from({ length: random.pick([1, 1, 5]) }, () => [
          // Keys go out of use, so that no later write covers up a deletion that was missed.
          `key-${step + Math.floor(random.fraction() ** 2 * 40)}`,
          random.chance(0.3) ? null : `${step}`.padEnd(random.pick([5, 500]), '.'),
        ]);
        await table.write(entries, random.pick(['none', 'gzip', 'lz4']));
      } else if (roll < 0.85) {
        await table.wait(random.pick([5, 100, 3000, SETTLE_MS]));
      } else if (roll < 0.9) {
        await table.elect(random.pick(state.inSync));
      } else if (away) {
        if (random.chance(0.3)) brokers[away].machine.drive.remove('/data');
        await table.change({ replicas: placesOf([1, 2, 3]) });
        await table.restart(away);
      } else {
        const id = [1, 2, 3].find((id) => !state.inSync.includes(id)) ?? random.pick([1, 2, 3]);
        await table.untilCompacting(id, random.pick(['write', 'sync', 'remove']));
        await table.crash(id);
        // Deletions that it misses, of keys that it holds, and time for the others to drop them if they would.
        if (random.chance(0.7)) {
          if (random.chance(0.4)) await table.change({ replicas: placesOf([...table.running].sort()) });
          const doomed = table.live.filter(() => random.chance(0.3)).map(({ key }) => [key, null]);
          await table.write([...doomed, [`at-${step}`, '.']]);
          const missed = table.history.slice(-1 - doomed.length, -1);
          await table.wait(SETTLE_MS);
          // Copying afresh would repair the one that is away, and hide that they went too soon.
          if (state.replicas.length === 3)
            expect(table.stored(state.leader)).toEqual(expect.arrayContaining(missed));
        }
      }
    }
    await table.change({ replicas: placesOf([1, 2, 3]) });
    for (const id of [1, 2, 3]) if (!table.running.has(id)) await table.restart(id);
    await table.expectToSettle();
  },
);
