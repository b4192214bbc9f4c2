import { SeededRandom } from '@tailrace/platform/simulated';
import { advanceSerial, buildMarker, NO_SERIAL } from '@tailrace/records';
import { expect, test } from 'vitest';
import { compacted, liveRecords } from './compaction/compaction.fixture.js';
import { crashRepeatedly } from './crash.fixture.js';
import { readIntactBatches } from './log/log-reader.js';
import { KEEP_EVERYTHING } from './log/policy.js';
import { batchOf, nameOf, Rig, seedOf } from './store.fixture.js';
import { committedRecords } from './transactions.fixture.js';

const SEEDS = Number(process.env.TAILRACE_TEST_SEEDS ?? 3);
const PRODUCER_IDS = [1, 2, 3];
/** So that serials wrap. */
const FIRST_SERIAL = 2 ** 31 - 2;
const POLICIES = {
  keeps: { ...KEEP_EVERYTHING, segmentBytes: 2048 },
  trims: { ...KEEP_EVERYTHING, segmentBytes: 2048, retentionBytes: 3000 },
  compacts: compacted({ deleteRetentionMs: 30 }),
};

/** All that a log was given, as `{ offset, producerId, records | marker }`, and what follows from that. */
class Model {
  entries = [];

  /** Each as `{ producerId, entries, end }`, where `end` is the entry of its marker. */
  get transactions() {
    const all = [];
    for (const entry of this.entries) {
      const { producerId, marker } = entry;
      if (producerId === undefined) continue;
      const open = all.findLast((each) => each.producerId === producerId && !each.end);
      if (marker) Object.assign(open ?? {}, { end: entry });
      else if (open) open.entries.push(entry);
      else all.push({ producerId, entries: [entry] });
    }
    return all;
  }

  get open() {
    return this.transactions
      .filter(({ end }) => !end)
      .map(({ producerId, entries: [{ epoch, offset }] }) => ({ producerId, epoch, firstOffset: offset }));
  }

  cut(offset) {
    this.entries = this.entries.filter((entry) => entry.offset < offset);
  }

  stableOffset(highWatermark) {
    const unsettled = this.transactions.filter(({ end }) => !end || end.offset >= highWatermark);
    return Math.min(highWatermark, ...unsettled.map(({ entries }) => entries[0].offset));
  }

  committedBetween(startOffset, endOffset) {
    const aborted = new Set(
      this.transactions.flatMap(({ end, entries }) => (end?.marker.commit ? [] : entries)),
    );
    return this.entries
      .filter((entry) => entry.offset >= startOffset && entry.offset < endOffset && !aborted.has(entry))
      .flatMap(({ records = [] }) => records);
  }

  producer(producerId) {
    const own = this.entries.filter((entry) => entry.producerId === producerId);
    const markers = own.flatMap(({ marker }) => marker ?? []);
    const epoch = markers.at(-1)?.epoch ?? 0;
    const sequence = own.flatMap((entry) => (entry.epoch === epoch ? entry.records : [])).length;
    const ended = markers.filter(({ serial }) => serial !== NO_SERIAL);
    return { epoch, sequence, ended, serial: advanceSerial(FIRST_SERIAL, ended.length) };
  }
}

/** Producers, their coordinator and a changing leader at work on one log. */
class Workload {
  model = new Model();
  /** The true high watermark. A log can start with a lower one. */
  committed = 0;

  constructor(rig, seed, policy) {
    this.rig = rig;
    this.random = new SeededRandom(seed);
    this.policy = policy;
  }

  async run(steps) {
    const { rig, random } = this;
    await rig.open();
    if (rig.log('copy')) await rig.store.deleteLog(rig.log('copy'));
    this.log = rig.log('t') ?? (await rig.create('t'));
    expect(this.log.end.offset).toBeGreaterThanOrEqual(this.committed);
    this.model.cut(this.log.end.offset);
    await this.#verify();
    for (let step = 0; step < steps; step++) {
      const roll = random.fraction();
      if (roll < 0.45) await this.#produce(random.pick([...PRODUCER_IDS, undefined]));
      else if (roll < 0.7) await this.#end(random.pick(PRODUCER_IDS));
      else if (roll < 0.82) await this.#commit();
      else if (roll < 0.86) await this.#truncate();
      else if (roll < 0.89) void rig.store.checkpoint();
      else if (roll < 0.92) await this.#verify();
      else await rig.sleep(random.fraction() * 60);
    }
    await this.#verify();
    await rig.close();
  }

  async #produce(producerId) {
    const { random, log, model } = this;
    const { offset } = log.end;
    const records = Array.from({ length: random.pick([1, 1, 3]) }, (_, index) => ({
      offset: offset + index,
      key: `key-${Math.floor(random.fraction() * 30)}`,
      value: random.chance(0.15) ? null : `${random.fraction()}`.padEnd(random.pick([20, 400]), '.'),
    }));
    const { epoch, sequence } = model.producer(producerId);
    const options = { producerId, producerEpoch: epoch, baseSequence: sequence, transactional: true };
    model.entries.push({ offset, producerId, epoch, records });
    await this.rig.append(log, batchOf(records, producerId ? options : {}));
  }

  async #end(producerId) {
    const { random, log, model } = this;
    const { epoch, serial } = model.producer(producerId);
    const marker = {
      producerId,
      // Producer 1 is one of Kafka's older clients.
      epoch: producerId === 1 ? epoch : epoch + 1,
      ...(random.chance(0.1) ? { serial: NO_SERIAL, commit: false } : { serial, commit: random.chance(0.5) }),
    };
    expect(log.transactions.isLate(marker)).toBe(false);
    model.entries.push({ offset: log.end.offset, producerId, marker });
    await this.rig.append(log, buildMarker(marker, 1));
  }

  async #commit() {
    const { log, rig, random } = this;
    await rig.synced(log);
    this.committed = random.pick([...this.#uncommittedOffsets.slice(-4), log.end.offset]);
    log.highWatermark = this.committed;
    log.tombstoneFloor = log.compaction.cleanOffset;
    if (random.chance(0.5)) rig.store.storeHighWatermarks([log]);
  }

  async #truncate() {
    const offsets = this.#uncommittedOffsets;
    if (offsets.length === 0) return;
    const offset = this.random.pick(offsets);
    await this.rig.store.truncate(this.log, offset);
    this.model.cut(offset);
  }

  get #uncommittedOffsets() {
    return this.model.entries.map(({ offset }) => offset).filter((offset) => offset >= this.committed);
  }

  /** The log, and a replica that copies it from its start. Retention waits meanwhile, and compaction goes on. */
  async #verify() {
    const { rig, log, model } = this;
    log.policy = { ...this.policy, retentionBytes: Infinity };
    expect(log.start.offset).toBeLessThanOrEqual(model.stableOffset(this.committed));
    expect(log.stableOffset).toBe(model.stableOffset(log.highWatermark));
    await this.#expectModel(log);

    log.highWatermark = this.committed;
    const startOffset = log.start.offset;
    const producers = log.transactions.producersAt(startOffset);
    const copy = await rig.store.createLog({ ...seedOf(nameOf('copy')), startOffset, producers });
    for (let from = log.start; from.offset < log.end.offset; ) {
      const { batches, end } = await readIntactBatches(log, from, 1024);
      for (const batch of batches) await rig.append(copy, batch);
      from = end;
    }
    copy.highWatermark = this.committed;
    expect(copy.stableOffset).toBe(log.stableOffset);
    await this.#expectModel(copy);
    await rig.store.deleteLog(copy);
    log.policy = this.policy;
  }

  async #expectModel(log) {
    const { model, random } = this;
    expect(log.transactions.open()).toEqual(model.open);
    for (const producerId of PRODUCER_IDS) {
      const { ended, serial } = model.producer(producerId);
      expect(ended.filter((marker) => !log.transactions.isLate(marker))).toEqual([]);
      expect(log.transactions.hasEnded(producerId, serial)).toBe(false);
    }

    const options = { maxBytes: random.pick([1, 700, 4096]), runsPerFetch: random.pick([1, 3, Infinity]) };
    const seen = await committedRecords(log, options);
    const expected = model.committedBetween(log.start.offset, log.stableOffset);
    const offsets = new Set(seen.map(({ offset }) => offset));
    expect(seen).toEqual(
      this.policy.compaction ? expected.filter(({ offset }) => offsets.has(offset)) : expected,
    );
    expect(liveRecords(seen)).toEqual(liveRecords(expected));
  }
}

async function runWithCrashes({ seed, steps, policy }, crashes) {
  const rig = new Rig(seed, { writeAheadBytes: 100 });
  rig.commitsAlone = false;
  const interrupted = await crashRepeatedly(rig, new Workload(rig, seed, POLICIES[policy]), steps, crashes);
  return { rig, interrupted };
}

const cases = Object.keys(POLICIES).flatMap((policy) =>
  Array.from({ length: SEEDS }, (_, seed) => [policy, seed]),
);

test.each(cases)('a log that %s matches the model after many crashes, seed %i', async (policy, seed) => {
  const random = new SeededRandom(`crashes ${seed}`);
  const crashes = Array.from({ length: 5 }, () => ({
    afterCalls: 1 + Math.floor(random.fraction() * random.pick([100, 500])),
    kind: random.pick(['kill', 'power cut', 'power cut']),
  }));
  const { interrupted } = await runWithCrashes({ seed, steps: 80, policy }, crashes);
  expect(interrupted.length).toBeGreaterThan(0);
});

test('and after a power cut at each disk call in turn', async () => {
  const swept = { seed: 5, steps: 16, policy: 'keeps' };
  const { rig } = await runWithCrashes(swept, []);
  const reached = new Set();
  for (let afterCalls = 1; afterCalls <= rig.drive.callCount; afterCalls++) {
    const { interrupted } = await runWithCrashes(swept, [{ afterCalls, kind: 'power cut' }]).catch(
      (cause) => {
        throw new Error(`A power cut at call ${afterCalls}`, { cause });
      },
    );
    const [{ operation, path }] = interrupted;
    if (path.endsWith('.aborted')) reached.add(operation);
  }
  expect([...reached]).toEqual(expect.arrayContaining(['write', 'sync']));
});
