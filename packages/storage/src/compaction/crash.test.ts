import { SeededRandom } from '@tailrace/platform/simulated';
import { COMPRESSIONS } from '@tailrace/records';
import { expect, test } from 'vitest';
import { crashRepeatedly } from '../crash.fixture.js';
import { batchOf, Rig } from '../store.fixture.js';
import { compacted, liveRecords, recordsFrom, untilClean } from './compaction.fixture.js';

const SEEDS = Number(process.env.TAILRACE_TEST_SEEDS ?? 12);

/** A writer of one compacted log, who remembers all that was sent. */
class Workload {
  history = [];
  acked = 0;

  constructor(rig, seed, keyCount) {
    this.rig = rig;
    this.random = new SeededRandom(seed);
    this.keyCount = keyCount;
  }

  async run(steps) {
    const { rig, random, history } = this;
    await rig.open();
    const log = rig.log('t') ?? (await rig.create('t'));
    expect(log.damage).toBeUndefined();
    expect(log.end.offset).toBeGreaterThanOrEqual(this.acked);
    history.length = log.end.offset;
    expect(liveRecords(await recordsFrom(rig, log))).toEqual(liveRecords(history));

    log.policy = compacted({ deleteRetentionMs: 30 });
    log.onCompacted = () => {
      log.tombstoneFloor = log.compaction.cleanOffset;
    };
    log.onCompacted();
    for (let step = 0; step < steps; step++) {
      const records = Array.from({ length: random.pick([1, 2, 8]) }, (_, index) => ({
        offset: history.length + index,
        key: `key-${Math.floor(random.fraction() * this.keyCount)}`,
        value: random.chance(0.25) ? null : `${history.length}`.padEnd(random.pick([10, 300]), '.'),
      }));
      history.push(...records);
      await rig.append(log, batchOf(records, { compression: random.pick(COMPRESSIONS.slice(0, 4)) }));
      this.acked = log.synced.offset;
      if (random.chance(0.2)) await rig.sleep(random.fraction() * 30);
    }

    await untilClean(rig, log);
    while (log.compaction.tombstones.length > 0) await rig.sleep(20);
    expect(await recordsFrom(rig, log)).toEqual(liveRecords(history));
    await rig.close();
    const stems = new Set(rig.files(/logs/).map((path) => path.replace(/\.\w+$/, '.log')));
    expect([...stems]).toEqual(log.segments.map((segment) => segment.file.path));
  }
}

async function runWithCrashes({ seed, steps, keyCount }, crashes) {
  const rig = new Rig(seed, { writeAheadBytes: 100 });
  const workload = new Workload(rig, seed, keyCount);
  const interrupted = await crashRepeatedly(rig, workload, steps, crashes);
  return { rig, interrupted };
}

test.each(['power cut', 'kill'])(
  'a log matches its history after a %s at each disk call in turn',
  async (kind) => {
    const swept = { seed: 1, steps: 14, keyCount: 10 };
    const { rig } = await runWithCrashes(swept, []);
    const reached = new Set();
    for (let afterCalls = 1; afterCalls <= rig.drive.callCount; afterCalls++) {
      const { interrupted } = await runWithCrashes(swept, [{ afterCalls, kind }]).catch((cause) => {
        throw new Error(`A ${kind} at call ${afterCalls}`, { cause });
      });
      const [{ operation, path }] = interrupted;
      reached.add(`${operation} ${path.replace(/.*\//, '').replace(/\d+/g, 'N')}`);
    }
    expect([...reached]).toEqual(
      expect.arrayContaining(['write N.N.log', 'sync N.N.log', 'remove N.log', 'remove N.N.log']),
    );
  },
);

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  'and after many crashes, with more keys than fit in memory, seed %i',
  async (seed) => {
    const random = new SeededRandom(`crashes ${seed}`);
    const crashes = Array.from({ length: 6 }, () => ({
      afterCalls: 1 + Math.floor(random.fraction() * random.pick([80, 600])),
      kind: random.pick(['kill', 'power cut', 'power cut']),
    }));
    const { interrupted } = await runWithCrashes({ seed, steps: 40, keyCount: 80 }, crashes);
    expect(interrupted.length).toBeGreaterThan(0);
  },
);
