import { SeededRandom } from '@tailrace/platform/simulated';
import { readBatchHeader } from '@tailrace/records';
import { describe, expect, test } from 'vitest';
import { crashRepeatedly } from './crash.fixture.js';
import { EntryKind } from './journal/entries.js';
import { KEEP_EVERYTHING } from './log/policy.js';
import { batchOf, Rig } from './store.fixture.js';

const SEEDS = Number(process.env.TAILRACE_TEST_SEEDS ?? 25);
const SEGMENT_BYTES = 20 * 1024;
const RETENTION_BYTES = 30 * 1024;
const MAX_IN_FLIGHT = 5;
/** The high watermark stays this far behind, so that there is something to truncate. */
const UNCOMMITTED_RECORDS = 12;
/** Most commits are large enough to be written ahead, where their logs may be. */
const LIMITS = { writeAheadBytes: 300 };

/** Producers and an operator at work on a store, who remember what they were promised. */
class Workload {
  topics = [];

  constructor(rig, seed) {
    this.rig = rig;
    this.random = new SeededRandom(seed);
  }

  async run(steps) {
    await this.rig.open();
    await this.#verify();
    for (let step = 0; step < steps; step++) {
      const live = this.topics.filter((topic) => topic.deletion === undefined);
      const roll = this.random.fraction();
      if (live.length < 3) await this.#create();
      else if (roll < 0.03) await this.#delete(this.random.pick(live));
      else if (roll < 0.06) void this.rig.store.checkpoint();
      else if (roll < 0.12) await this.#truncate(this.random.pick(live));
      else if (roll < 0.22) await this.rig.sleep(this.random.fraction() * 40);
      else await this.#produce(this.random.pick(live));
    }
    await this.rig.close();
  }

  async #create() {
    const topic = {
      name: `t${this.topics.length}`,
      trims: this.topics.length % 2 === 1,
      batches: [],
      acked: 0,
      floor: 0,
      cutBytes: 0,
      epoch: 0,
    };
    this.topics.push(topic);
    this.#adopt(topic, await this.rig.create(topic.name));
  }

  #adopt(topic, log) {
    topic.log = log;
    const retentionBytes = topic.trims ? RETENTION_BYTES : Infinity;
    log.policy = { ...KEEP_EVERYTHING, segmentBytes: SEGMENT_BYTES, retentionBytes };
    log.onSynced = () => {
      log.highWatermark = Math.max(log.highWatermark, log.synced.offset - UNCOMMITTED_RECORDS);
      topic.acked = log.synced.offset;
    };
    log.onSynced();
  }

  async #delete(topic) {
    topic.deletion = 'asked';
    await this.rig.store.deleteLog(topic.log);
    topic.deletion = 'done';
  }

  /** As a follower does for a new leader, whose records from there on are other ones. */
  async #truncate(topic) {
    await this.rig.synced(topic.log);
    const floor = Math.max(topic.floor, topic.log.highWatermark);
    const cuttable = topic.batches.slice(-MAX_IN_FLIGHT).filter((batch) => batch.offset >= floor);
    if (cuttable.length === 0) return;
    topic.cut = this.random.pick(cuttable).offset;
    await this.rig.store.truncate(topic.log, topic.cut);
    this.#noteCut(topic);
  }

  #noteCut(topic) {
    const cut = topic.batches.splice(topic.batches.findIndex((batch) => batch.offset === topic.cut));
    topic.cutBytes += cut.reduce((total, batch) => total + batch.bytes.length, 0);
    topic.acked = topic.cut;
    // The producer table remembers only so many batches, so a real producer is never cut further back than this.
    topic.floor = topic.cut;
    topic.cut = undefined;
    topic.epoch++;
  }

  async #produce(topic) {
    if (topic.batches.filter((batch) => batch.offset >= topic.acked).length === MAX_IN_FLIGHT) {
      await this.rig.synced(topic.log);
    }
    const last = topic.batches.at(-1);
    const offset = last ? last.offset + last.values.length : 0;
    // Now and then a batch larger than a chunk, or than a whole journal file.
    const valueBytes = this.random.pick([10, 10, 100, 100, 100, 1000, 1000, 3000, 3000, 3000, 3000, 30_000]);
    const values = Array.from({ length: this.random.pick([1, 2, 3]) }, (_, index) =>
      `${topic.name}@${offset + index}/${topic.epoch}`.padEnd(valueBytes, `.${offset}`),
    );
    const bytes = batchOf(values, { producerId: 7, producerEpoch: 0, baseSequence: offset });
    topic.batches.push({ offset, values, bytes });
    await this.rig.append(topic.log, bytes);
  }

  async #verify() {
    const { rig } = this;
    for (const topic of this.topics) {
      let log = rig.log(topic.name);
      if (topic.deletion === 'done') expect(log).toBeUndefined();
      if (topic.deletion) {
        if (log) await this.#delete(Object.assign(topic, { log }));
        await rig.store.checkpoint();
        expect(rig.files(new RegExp(`/${topic.name}-`))).toEqual([]);
        continue;
      }

      if (topic.cut !== undefined) {
        // It happened wholly or not at all.
        expect([topic.cut, topic.acked]).toContain(log.end.offset);
        await rig.store.truncate(log, topic.cut);
        this.#noteCut(topic);
      }
      expect(log?.end.offset ?? 0).toBeGreaterThanOrEqual(topic.acked);
      const unacked = topic.batches.filter((batch) => batch.offset >= topic.acked);
      log ??= await rig.create(topic.name);
      expect(log.damage).toBeUndefined();
      topic.log = log;
      // Like a producer, send again whatever had no answer.
      for (const { bytes, offset } of unacked) {
        const storedAt = log.producers.check(readBatchHeader(bytes));
        expect(storedAt ?? log.end.offset).toBe(offset);
        if (storedAt === undefined) await rig.append(log, bytes);
      }
      await rig.synced(log);

      const kept = topic.batches.filter((batch) => batch.offset >= log.start.offset);
      const values = await rig.values(log);
      expect(values.join() === kept.flatMap((batch) => batch.values).join()).toBe(true);
      if (log.start.offset > 0) {
        expect(topic.trims).toBe(true);
        const keptBytes = log.end.position - log.start.position;
        expect(keptBytes + topic.cutBytes).toBeGreaterThanOrEqual(RETENTION_BYTES);
      }
      this.#adopt(topic, log);
    }
    expect(rig.files(/set-aside/)).toEqual([]);
  }
}

async function runWithCrashes(seed, steps, crashes, diskSeed = seed) {
  const rig = new Rig(diskSeed, LIMITS);
  const workload = new Workload(rig, seed);
  const interrupted = await crashRepeatedly(rig, workload, steps, crashes);
  return { rig, interrupted };
}

describe('every acknowledged record is there once and in order', () => {
  const [sweptSeed, sweptSteps] = [3, 80];
  const SLICES = 4;

  test('in a workload that reaches every kind of step', async () => {
    const rig = new Rig(sweptSeed, LIMITS);
    const reached = new Set();
    rig.drive.when(
      ({ operation, path }) => !reached.add(`${operation} ${path.split(/[./]/).at(-1)}`),
      () => {},
    );
    await rig.run(new Workload(rig, sweptSeed).run(sweptSteps));
    const commits = rig.files(/journal$/).map((path) => rig.drive.readFile(path));
    const shortened = (file) => file.some((kind, at) => at % 4096 === 36 && kind === EntryKind.span);
    expect(commits.some(shortened)).toBe(true);
    expect([...reached]).toEqual(
      expect.arrayContaining([
        ...['write journal', 'allocate journal', 'open log', 'write log', 'sync log', 'write index'],
        ...['write tmp', 'rename tmp', 'syncFolder logs', 'remove log', 'truncate log'],
      ]),
    );
  });

  test.each(
    ['power cut', 'kill'].flatMap((kind) => Array.from({ length: SLICES }, (_, slice) => [kind, slice + 1])),
  )('after a %s at each disk call of that workload in turn, part %i', async (kind, first) => {
    const { rig } = await runWithCrashes(sweptSeed, sweptSteps, []);
    for (let afterCalls = first; afterCalls <= rig.drive.callCount; afterCalls += SLICES) {
      const { interrupted } = await runWithCrashes(sweptSeed, sweptSteps, [{ afterCalls, kind }]).catch(
        (cause) => {
          throw new Error(`A ${kind} at call ${afterCalls}`, { cause });
        },
      );
      expect(interrupted).toHaveLength(1);
    }
  });

  function crashesOf(seed) {
    const random = new SeededRandom(`crashes ${seed}`);
    return Array.from({ length: 8 }, () => ({
      // Short runs crash again inside recovery.
      afterCalls: 1 + Math.floor(random.fraction() * (random.fraction() < 0.5 ? 120 : 600)),
      kind: random.fraction() < 0.3 ? 'kill' : 'power cut',
    }));
  }

  test.each(Array.from({ length: SEEDS }, (_, seed) => seed))('after many crashes, seed %i', async (seed) => {
    const { interrupted } = await runWithCrashes(seed, 120, crashesOf(seed));
    expect(interrupted.length).toBeGreaterThan(0);
  });

  test('and one seed replays exactly', async () => {
    const hashOf = async (diskSeed) =>
      (await runWithCrashes(1, 120, crashesOf(1), diskSeed)).rig.simulation.traceHash;
    expect(await hashOf(1)).toBe(await hashOf(1));
    expect(await hashOf(2)).not.toBe(await hashOf(1));
  });
});
