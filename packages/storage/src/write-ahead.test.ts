import { describe, expect, test } from 'vitest';
import { offsetAtTime } from './log/log-reader.js';
import { trimOffset } from './retention.js';
import { batchOf, JOURNAL_ONLY, Rig } from './store.fixture.js';

const BLOCK = 4096;
const MIB = 2 ** 20;
const JOURNAL = '/data/shard-0/journal/00.journal';
const LIMITS = { ...JOURNAL_ONLY, writeAheadBytes: 1000 };

const large = (letter) => letter.repeat(10_000);

/** A log whose first large batch has gone through the journal, and earned it a permit. */
async function permitted(policy = {}) {
  const rig = new Rig(1, LIMITS);
  await rig.run(rig.open());
  const log = await rig.run(rig.create('a', policy));
  await rig.run(rig.appendSynced(log, batchOf([large('a')])));
  return { rig, log };
}

function journalHolds(rig, value) {
  return rig.files(/journal$/).some((path) => rig.drive.readFile(path).includes(value));
}

async function valuesAfterPowerCut(rig) {
  rig.machine.powerCut();
  await rig.run(rig.open());
  expect(rig.log('a').damage).toBeUndefined();
  return rig.run(rig.values(rig.log('a')));
}

/** Leaves a batch in its segment with no commit. */
async function crashBeforeCommit(rig, log, value) {
  let armed = true;
  rig.drive.when(
    ({ operation, path }) => armed && operation === 'sync' && path.endsWith('.log'),
    () => rig.process.kill(),
  );
  await rig.append(log, batchOf([value]));
  await rig.run(rig.process.killed);
  armed = false;
}

/** As if the journal were a copy from just after `permitted`. */
async function eraseJournalAfterPermit(rig) {
  const { disk } = rig.machine.start();
  const journal = await rig.run(disk.open(JOURNAL, 'write'));
  await rig.run(journal.write([Buffer.alloc(20 * BLOCK)], 4 * BLOCK).then(() => journal.close()));
}

describe('a large run', () => {
  test('goes through the journal where a second sync would cost more than a second write', async () => {
    const rig = new Rig(1, LIMITS);
    rig.drive.latencyMs = 100;
    await rig.run(rig.open());
    const log = await rig.run(rig.create('a'));
    await rig.run(rig.appendSynced(log, batchOf([large('a')]), batchOf([large('b')])));
    expect(journalHolds(rig, large('b'))).toBe(true);
  });

  test('is written once, and survives a power cut with the small ones around it', async () => {
    const { rig, log } = await permitted({ segmentBytes: 25_000 });
    const other = await rig.run(rig.create('b'));
    const values = ['small', large('b'), 'between', large('c'), large('d'), 'last'];
    for (const [index, value] of values.entries()) {
      await rig.append(other, batchOf([`beside ${index}`]));
      await rig.run(rig.appendSynced(log, batchOf([{ value, timestamp: 10 + index }])));
    }
    expect(values.map((value) => journalHolds(rig, value))).toEqual([true, false, true, false, false, true]);

    expect(await valuesAfterPowerCut(rig)).toEqual([large('a'), ...values]);
    expect(await rig.run(rig.values(rig.log('b')))).toEqual(values.map((_, index) => `beside ${index}`));
    expect(await rig.run(offsetAtTime(rig.log('a'), 14, rig.log('a').end))).toBe(5);
    expect(rig.logged).toEqual([]);
    expect(rig.store.droppedTornCommit).toBe(false);
  });

  test('is not trimmed before its commit, though a follower knows that it has committed', async () => {
    const { rig, log } = await permitted({ segmentBytes: 15_000 });
    let offset = 0;
    rig.drive.when(
      ({ operation, path }) => operation === 'write' && path.endsWith('2.log'),
      () => {
        offset = trimOffset(log, 0);
      },
    );
    rig.store.append(log, batchOf([large('b')]), 0);
    rig.store.append(log, batchOf([large('c')]), 0);
    log.highWatermark = 3;
    log.deletedBelow = 3;
    await rig.run(rig.synced(log));
    expect(offset).toBe(1);
  });

  test('does not let the small ones beside it keep the whole journal in memory at the next start', async () => {
    const limits = { journalFileBytes: 8 * MIB, chunkBytes: MIB, bufferBytes: 2 * MIB };
    const rig = new Rig(1, { ...LIMITS, ...limits });
    await rig.run(rig.open());
    const [log, other] = [await rig.run(rig.create('a')), await rig.run(rig.create('b'))];
    await rig.run(rig.appendSynced(log, batchOf([large('a')])));
    for (const letter of 'bcdefg') {
      rig.store.append(other, batchOf([letter]), 0);
      rig.store.append(log, batchOf([letter.repeat(MIB / 2)]), 0);
      await rig.run(rig.synced(log));
    }
    expect(journalHolds(rig, large('g'))).toBe(false);
    rig.machine.powerCut();
    await rig.run(rig.open());
    expect(rig.log('b').tail.start.offset).toBeGreaterThan(0);
  });

  test('is recognized as a retry after a restart', async () => {
    const { rig, log } = await permitted();
    const producer = { producerId: 7, producerEpoch: 0, baseSequence: 0 };
    await rig.run(rig.appendSynced(log, batchOf([large('b')], producer)));
    await valuesAfterPowerCut(rig);
    expect(rig.log('a').producers.check({ ...producer, recordCount: 1, baseOffset: 0, endOffset: 1 })).toBe(
      1,
    );
  });

  test('goes to the journal when its segment has no room', async () => {
    const { rig, log } = await permitted();
    rig.drive.fail((call) => call.operation === 'write' && call.path.endsWith('.log'), 'ENOSPC');
    await rig.run(rig.appendSynced(log, batchOf([large('b')])));
    expect(journalHolds(rig, large('b'))).toBe(true);
    expect(await valuesAfterPowerCut(rig)).toEqual([large('a'), large('b')]);
  });

  test('is not acknowledged when its sync fails', async () => {
    const { rig, log } = await permitted();
    rig.drive.fail((call) => call.operation === 'sync' && call.path.endsWith('.log'));
    await rig.append(log, batchOf([large('b')]));
    await rig.simulation.runFor(1000);
    expect(rig.failures).toMatchObject([{ code: 'DISK_FAILED' }]);
    expect(log.synced.offset).toBe(1);
  });

  test("is not acknowledged on its own sync when another's has failed", async () => {
    const { rig, log } = await permitted();
    await rig.run(log.writer.flush());
    rig.drive.fail((call) => call.operation === 'sync' && call.path.endsWith('.log'));
    await expect(rig.run(log.segments[0].file.sync())).rejects.toMatchObject({ code: 'DISK_FAILED' });
    await rig.append(log, batchOf([large('b')]));
    await rig.simulation.runFor(1000);
    expect(log.synced.offset).toBe(1);
  });

  test('needs a new permit after a checkpoint', async () => {
    const { rig, log } = await permitted();
    await rig.run(rig.store.checkpoint());
    await rig.run(rig.appendSynced(log, batchOf([large('b')]), batchOf([large('c')])));
    expect([journalHolds(rig, large('b')), journalHolds(rig, large('c'))]).toEqual([true, false]);
  });

  test('goes to the journal after a truncation, until a checkpoint covers that', async () => {
    const { rig, log } = await permitted();
    log.onSynced = undefined;
    await rig.run(rig.appendSynced(log, batchOf([large('b')])));
    await rig.run(rig.store.truncate(log, 1));
    await rig.run(rig.appendSynced(log, batchOf([large('c')]), batchOf([large('d')])));
    expect(await valuesAfterPowerCut(rig)).toEqual([large('a'), large('c'), large('d')]);

    await rig.run(rig.store.checkpoint());
    await rig.run(rig.appendSynced(rig.log('a'), batchOf([large('e')]), batchOf([large('f')])));
    expect(journalHolds(rig, large('f'))).toBe(false);
  });

  test.each([
    ['missing', (rig, path) => rig.drive.remove(path), /is missing/],
    ['cut short', (rig, path) => rig.drive.truncate(path, 15_000), /has 15000 of its/],
  ])('is reported at the next start when its segment is %s', async (_, damage, message) => {
    const { rig, log } = await permitted();
    await rig.run(rig.appendSynced(log, batchOf([large('b')]), batchOf(['after'])));
    rig.machine.powerCut();
    damage(rig, rig.files(/\.log$/)[0]);
    await rig.run(rig.open());
    expect(rig.log('a').damage.message).toMatch(message);
  });

  test('makes damage to an earlier commit a refusal, like any other commit', async () => {
    const { rig, log } = await permitted();
    await rig.run(rig.appendSynced(log, batchOf([large('b')]), batchOf([large('c')])));
    rig.machine.powerCut();
    rig.drive.flipByte(JOURNAL, 4 * BLOCK + 50);
    await expect(rig.run(rig.open())).rejects.toThrow(/journal is damaged: commit 2/);
  });
});

test("a checkpoint's flush ends when its limit has been cut off, and smaller batches have passed that offset", async () => {
  const { rig, log } = await permitted();
  log.onSynced = undefined;
  await rig.run(rig.appendSynced(log, batchOf([large('b')])));
  const { end } = log;
  await rig.run(rig.store.truncate(log, 1));
  await rig.run(rig.appendSynced(log, batchOf(['c']), batchOf(['d'])));
  await rig.run(log.writer.flush(end));
  expect(log.tail.start).toEqual(log.end);
});

describe('a power cut at any disk call', () => {
  /** Cuts the power that many calls into `work`, and says whether it came to that. */
  async function cutDuring(rig, afterCalls, work) {
    const at = rig.drive.callCount + afterCalls;
    let armed = true;
    rig.drive.when(
      (call) => armed && call.number === at,
      () => rig.machine.powerCut(),
    );
    const wasCut = await rig.run(
      Promise.race([work().then(() => false), rig.process.killed.then(() => true)]),
    );
    armed = false;
    return wasCut;
  }

  async function sweep(scenario) {
    for (let seed = 1; seed <= 4; seed++) {
      let afterCalls = 1;
      while (await scenario(new Rig(seed, { ...LIMITS, retentionIntervalMs: 1 }), afterCalls)) afterCalls++;
      expect(afterCalls).toBeGreaterThan(5);
    }
  }

  test('of a new log, or of the start that follows, loses nothing that was acknowledged', () =>
    sweep(async (rig, afterCalls) => {
      await rig.run(rig.open());
      const log = await rig.run(rig.create('a', { segmentBytes: 15_000 }));
      await rig.run(rig.store.synced());
      const values = [...'abc'].map(large);
      const batches = values.map((value) => batchOf([value]));
      const wasCut = await cutDuring(rig, afterCalls, () => rig.appendSynced(log, ...batches));
      rig.machine.powerCut();
      await rig.run(rig.open());
      const kept = await valuesAfterPowerCut(rig);
      expect(kept).toEqual(values.slice(0, Math.max(kept.length, log.synced.offset)));
      return wasCut;
    }));

  test('of a commit that retention overtakes leaves no hole', () =>
    sweep(async (rig, afterCalls) => {
      await rig.run(rig.open());
      const log = await rig.run(rig.create('a', { segmentBytes: 15_000 }));
      const values = [...'abc'].map(large);
      await rig.run(rig.appendSynced(log, batchOf([values[0]])));
      rig.drive.latencyMs = 5;
      const wasCut = await cutDuring(rig, afterCalls, async () => {
        await rig.append(log, batchOf([values[1]]));
        await rig.sleep(0.1);
        log.deletedBelow = 1;
        await rig.synced(log);
        await rig.store.synced();
      });
      const kept = await valuesAfterPowerCut(rig);
      expect(kept).toEqual(values.slice(rig.log('a').start.offset, rig.log('a').end.offset));
      return wasCut;
    }));
});

describe('bytes past the end of a log', () => {
  test.each([
    ['its last segment', Infinity],
    ['a new segment', 15_000],
  ])('in %s are dropped with a warning, under a permit', async (_, segmentBytes) => {
    const { rig, log } = await permitted({ segmentBytes });
    await crashBeforeCommit(rig, log, large('b'));
    await rig.run(rig.open());
    expect(rig.logged).toEqual([expect.stringMatching(/from offset 1, were written ahead/)]);
    expect(await valuesAfterPowerCut(rig)).toEqual([large('a')]);
    expect(rig.logged).toHaveLength(1);
  });

  test('count as a torn commit, since the journal may have lost one that was acknowledged', async () => {
    const { rig, log } = await permitted();
    await rig.run(rig.appendSynced(log, batchOf([large('b')])));
    rig.machine.powerCut();
    await eraseJournalAfterPermit(rig);
    await rig.run(rig.open());
    expect(rig.log('a').end.offset).toBe(1);
    expect(rig.store.droppedTornCommit).toBe(true);
  });

  test('refuse the start when there are more than the permit allows', async () => {
    const { rig, log } = await permitted();
    await rig.run(rig.appendSynced(log, ...[...'bcde'].map((letter) => batchOf([large(letter)]))));
    rig.machine.powerCut();
    await eraseJournalAfterPermit(rig);
    const before = rig.contents();
    await expect(rig.run(rig.open())).rejects.toThrow(/goes on past offset 1/);
    expect(rig.contents()).toEqual(before);
  });

  test('refuse the start once a checkpoint has ended the permit', async () => {
    const { rig, log } = await permitted();
    await rig.run(rig.appendSynced(log, batchOf([large('b')])));
    await rig.run(rig.close());
    const { disk } = rig.machine.start();
    const segment = await rig.run(disk.open(rig.files(/\.log$/)[0], 'write'));
    await rig.run(segment.write([Buffer.from('x')], log.end.position).then(() => segment.close()));
    await expect(rig.run(rig.open())).rejects.toThrow(/goes on past offset 2/);
  });
});
