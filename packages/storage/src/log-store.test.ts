import { readBatchHeader } from '@tailrace/records';
import { describe, expect, test } from 'vitest';
import { locate, readRun } from './log/log-reader.js';
import { batchOf, JOURNAL_ONLY, Rig } from './store.fixture.js';

const KIB = 1024;
const filler = (index) => String(index).padEnd(4000, '.');
const fillers = (count) => Array.from({ length: count }, (_, index) => batchOf([filler(index)]));

async function opened(limits, prepare = () => {}) {
  const rig = new Rig(1, limits);
  prepare(rig);
  await rig.run(rig.open());
  return rig;
}

function countCalls(rig, matches) {
  const calls = [];
  rig.drive.when(
    (call) => matches(call) && calls.push(call) < 0,
    () => {},
  );
  return calls;
}

describe('writing', () => {
  test('one sync covers appends to many partitions, and touches no segment', async () => {
    const rig = await opened(JOURNAL_ONLY);
    const calls = countCalls(rig, ({ operation }) => operation === 'write' || operation === 'sync');
    const logs = [];
    for (let index = 0; index < 50; index++) logs.push(await rig.create(`t${index}`));
    for (const log of logs) await rig.append(log, batchOf(['x']));
    expect(logs.map((log) => log.synced.offset)).toEqual(logs.map(() => 0));
    await rig.run(rig.synced(logs.at(-1)));
    expect(logs.map((log) => log.synced.offset)).toEqual(logs.map(() => 1));
    expect(calls).toMatchObject([{ operation: 'write', path: expect.stringMatching(/journal$/) }]);
  });

  test('a slow disk makes appends wait, within the bounds on memory, journal and open files', async () => {
    const rig = await opened();
    rig.drive.latencyMs = 20;
    const logs = [];
    for (let index = 0; index < 20; index++) logs.push(await rig.create(`t${index}`));
    const peak = { tailBytes: 0, openFiles: 0 };
    const produce = async () => {
      for (let index = 0; index < 600; index++) {
        await rig.append(logs[index % 20], batchOf([filler(index)]));
        const tailBytes = logs.reduce((total, log) => total + log.end.position - log.tail.start.position, 0);
        peak.tailBytes = Math.max(peak.tailBytes, tailBytes);
        peak.openFiles = Math.max(peak.openFiles, rig.drive.openFiles);
      }
    };
    await rig.run(produce());
    const { bufferBytes, openFiles, journalFiles, journalFileBytes, diskConcurrency } = rig.limits;
    expect(peak.tailBytes).toBeLessThanOrEqual(bufferBytes);
    expect(peak.openFiles).toBeLessThanOrEqual(journalFiles + openFiles + 3 * diskConcurrency + 1);
    for (const path of rig.files(/journal$/)) {
      expect(rig.drive.readFile(path).length).toBeLessThanOrEqual(journalFileBytes);
    }
    await rig.run(rig.synced(logs[19]));
    expect(await rig.run(rig.values(logs[19]))).toHaveLength(30);
  });

  test('a hung segment write counts as a stall once it holds up appends, though the journal is idle', async () => {
    const rig = await opened();
    const log = await rig.create('a');
    await rig.run(rig.appendSynced(log, ...fillers(5)));
    log.segments[0].file.write = () => new Promise(() => {});
    await rig.simulation.runFor(20_000);
    expect(rig.store.isStalled).toBe(false);
    void rig.appendSynced(log, ...fillers(100));
    await rig.simulation.runFor(20_000);
    expect(rig.store.isStalled).toBe(true);
  });

  test('a clean stop leaves nothing to replay', async () => {
    const rig = await opened(JOURNAL_ONLY);
    await rig.append(await rig.create('a'), batchOf(['x']));
    await rig.run(rig.close());
    const writes = countCalls(rig, ({ operation }) => operation === 'write');
    await rig.run(rig.open());
    expect(await rig.run(rig.values(rig.log('a')))).toEqual(['x']);
    expect(writes).toEqual([]);
  });

  test('recovery reads only a few of the segments', async () => {
    const rig = await opened();
    await rig.run(rig.appendSynced(await rig.create('a', { segmentBytes: 50 * KIB }), ...fillers(200)));
    rig.machine.powerCut();
    const reads = countCalls(rig, ({ operation, path }) => operation === 'read' && path.endsWith('.log'));
    await rig.run(rig.open());
    expect(rig.log('a').end.offset).toBe(200);
    // Extending an index reads a few headers near the end of the segments that replay wrote to.
    expect(new Set(reads.map((call) => call.path)).size).toBeLessThanOrEqual(5);
    expect(rig.files(/\.log$/).length).toBeGreaterThan(15);
  });

  test('segments roll by size and by age', async () => {
    const rig = await opened();
    const log = await rig.create('a', { segmentBytes: 10_000, segmentMs: 5000 });
    await rig.run(rig.appendSynced(log, ...fillers(3)));
    await rig.simulation.runFor(5000);
    await rig.run(rig.appendSynced(log, batchOf(['late'])));
    await rig.run(rig.close());
    expect(rig.files(/\.log$/).map((path) => Number(path.slice(-24, -4)))).toEqual([0, 2, 3]);
  });

  test('leader epochs are remembered with the offsets where they start', async () => {
    const rig = await opened();
    const log = await rig.create('a');
    for (const epoch of [1, 1, 4, 5]) await rig.append(log, batchOf(['x', 'y']), epoch);
    await rig.run(rig.close().then(() => rig.open()));
    expect(rig.log('a').epochsBetween(2, 6)).toEqual([
      { epoch: 1, startOffset: 0 },
      { epoch: 4, startOffset: 4 },
    ]);
    expect(rig.log('a').lastEpoch).toBe(5);
  });

  test('a log made again under the same name shares nothing with the deleted one', async () => {
    const rig = await opened(JOURNAL_ONLY);
    const old = await rig.create('a');
    await rig.append(old, batchOf(['old']));
    void rig.store.deleteLog(old);
    await rig.run(rig.appendSynced(await rig.create('a'), batchOf(['new'])));
    rig.machine.powerCut();
    await rig.run(rig.open());
    expect(await rig.run(rig.values(rig.log('a')))).toEqual(['new']);
  });
});

describe('retention', () => {
  test('by time goes by when the broker appended, and can empty a log without losing its place', async () => {
    const rig = await opened();
    const log = await rig.create('a', { retentionMs: 10_000 });
    const ancient = batchOf([{ value: 'backfill', timestamp: 5 }], {
      producerId: 1,
      producerEpoch: 0,
      baseSequence: 0,
    });
    await rig.run(rig.appendSynced(log, ancient));
    await rig.simulation.runFor(9000);
    expect(await rig.run(rig.values(log))).toEqual(['backfill']);

    await rig.simulation.runFor(2000);
    expect(rig.files(/\.log$/)).toEqual([]);
    await expect(locate(log, 0)).rejects.toMatchObject({ code: 'OFFSET_LOST' });
    rig.machine.powerCut();
    await rig.run(rig.open());
    expect(rig.log('a')).toMatchObject({ start: { offset: 1 }, end: { offset: 1 } });
    expect(rig.log('a').producers.check(readBatchHeader(ancient))).toBe(0);
  });

  test('by size keeps at least that much', async () => {
    const rig = await opened();
    const log = await rig.create('a', { segmentBytes: 10_000, retentionBytes: 20_000 });
    await rig.run(rig.appendSynced(log, ...fillers(20)));
    await rig.simulation.runFor(1000);
    expect(await rig.run(rig.values(log))).toEqual([14, 15, 16, 17, 18, 19].map(filler));
    expect(rig.files(/\.log$/)).toHaveLength(3);
  });

  test('stays below the high watermark', async () => {
    const rig = await opened();
    const log = await rig.create('a', { segmentBytes: 10_000, retentionMs: 0 });
    await rig.run(rig.appendSynced(log, ...fillers(3)));
    log.onSynced = undefined;
    await rig.run(rig.appendSynced(log, ...fillers(3)));
    await rig.simulation.runFor(2000);
    expect(log.start.offset).toBe(2);
  });

  test('does not disturb a send that is under way', async () => {
    const rig = await opened();
    const log = await rig.create('a');
    await rig.run(rig.appendSynced(log, ...fillers(10)).then(() => rig.store.checkpoint()));
    const request = { from: log.start, limit: log.end, maxBytes: Infinity, maxFirstBatchBytes: Infinity };
    const { part, release } = await rig.run(readRun(log, request));
    log.policy = { ...log.policy, retentionMs: 0 };
    await rig.simulation.runFor(1000);
    expect(rig.files(/\.log$/)).toEqual([]);

    const bytes = Buffer.alloc(part.lengthBytes);
    expect(await rig.run(part.file.read(bytes, part.position))).toBe(bytes.length);
    expect(bytes.includes(filler(9))).toBe(true);
    const openBefore = rig.drive.openFiles;
    release();
    await rig.simulation.runFor(10);
    expect(rig.drive.openFiles).toBe(openBefore - 1);
  });

  test('forgets a producer that has been silent for too long', async () => {
    const rig = await opened({ producerExpiryMs: 1000 });
    const log = await rig.create('a');
    const from = (baseSequence) => batchOf(['x'], { producerId: 1, producerEpoch: 0, baseSequence });
    await rig.run(rig.appendSynced(log, from(0)));
    expect(log.producers.check(readBatchHeader(from(1)))).toBeUndefined();
    await rig.simulation.runFor(1100);
    expect(() => log.producers.check(readBatchHeader(from(1)))).toThrow('where 0 is next');
  });
});

describe('a full disk', () => {
  async function fill(rig, log) {
    const values = [];
    for (;;) {
      const value = filler(values.length);
      const refusal = await rig.append(log, batchOf([value])).catch((error) => error);
      if (refusal) return { values, refusal };
      values.push(value);
    }
  }

  async function expectRecovery(rig) {
    await rig.simulation.runFor(2000);
    const log = rig.log('small');
    await rig.run(rig.appendSynced(log, ...fillers(100)));
    expect(await rig.run(rig.values(log))).toHaveLength(100);
    expect(rig.failures).toEqual([]);
  }

  const smallDisk = (rig) => {
    rig.drive.capacityBytes = 4096 * KIB;
  };

  test('refuses records before it is full, serves reads, and accepts records again after a deletion', async () => {
    const rig = await opened({}, smallDisk);
    const [log] = [await rig.create('large'), await rig.create('small')];
    const { values, refusal } = await rig.run(fill(rig, log));
    expect(refusal).toMatchObject({ code: 'DISK_FULL', message: expect.stringContaining('/data/shard-0') });
    await rig.run(rig.store.checkpoint());
    expect(log.checkpointed.offset).toBe(values.length);
    expect(rig.drive.usedBytes).toBeGreaterThan(3700 * KIB);
    expect(await rig.run(rig.values(log))).toEqual(values);

    await rig.run(rig.store.deleteLog(log));
    await expectRecovery(rig);
  });

  test('is freed by retention even when no checkpoint fits', async () => {
    const rig = await opened({ tailBytes: Infinity, tailMs: 1e9, checkpointIntervalMs: 1e9 }, smallDisk);
    await rig.create('small');
    const log = await rig.create('large');
    await rig.run(rig.appendSynced(log, ...fillers(110)));
    rig.drive.capacityBytes = rig.drive.usedBytes;
    await rig.run(fill(rig, log));
    log.policy = { ...log.policy, retentionMs: 0 };
    await rig.simulation.runFor(100);
    expect(rig.files(/large.*\.log$/)).toEqual([]);

    const { end } = log;
    rig.machine.powerCut();
    await rig.run(rig.open());
    expect(rig.log('large')).toMatchObject({ start: { offset: end.offset }, damage: undefined });
    rig.drive.capacityBytes *= 4;
    await expectRecovery(rig);
  });

  test('refuses new logs before they use up the room that deletions need', async () => {
    const rig = await opened({}, smallDisk);
    await rig.create('small');
    const log = await rig.create('large');
    await rig.run(rig.appendSynced(log, ...fillers(300)));
    rig.drive.capacityBytes = rig.drive.usedBytes;
    const createMany = async () => {
      for (let index = 0; index < 10_000; index++)
        await rig.store.setLabel(await rig.create(`t${index}`), 'x');
    };
    await expect(rig.run(createMany())).rejects.toMatchObject({ code: 'DISK_FULL' });
    await rig.run(rig.store.deleteLog(log));
    await expectRecovery(rig);
  });

  test('refuses a batch that is larger than the room left', async () => {
    const rig = await opened({}, smallDisk);
    const log = await rig.create('large');
    await expect(rig.append(log, batchOf(['x'.repeat(2000 * KIB)]))).rejects.toMatchObject({
      code: 'DISK_FULL',
    });
    await rig.run(rig.appendSynced(log, ...fillers(1)));
  });

  test.each(['no restart', 'clean restart', 'kill', 'power cut'])(
    'filled to the brim by another program loses nothing, with %s',
    async (restart) => {
      const rig = await opened({}, smallDisk);
      await rig.create('small');
      await rig.run(rig.appendSynced(await rig.create('large'), ...fillers(300)));
      rig.drive.capacityBytes = rig.drive.usedBytes;
      const { values, refusal } = await rig.run(fill(rig, rig.log('large')));
      expect(refusal.code).toBe('DISK_FULL');
      await rig.simulation.runFor(3000);

      if (restart === 'clean restart') await rig.run(rig.close());
      if (restart === 'kill') rig.process.kill();
      if (restart === 'power cut') rig.machine.powerCut();
      if (restart !== 'no restart') await rig.run(rig.open());
      expect(await rig.run(rig.values(rig.log('large'), 300))).toEqual(values);
      await rig.run(rig.store.deleteLog(rig.log('large')));
      await expectRecovery(rig);
    },
  );
});
